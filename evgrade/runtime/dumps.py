"""pg_dump's archives: writing one, and reading it back as SQL."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.runtime.postgres_programs import find_client

_MAGIC = b"PGDMP"
# The first two are psql's own, and the third is unknown to a server older than 17.
_NOT_FOR_THE_SERVER = re.compile(rb"\\(un)?restrict \w+\n|SET transaction_timeout = 0;\n")
_LEFT_OUT = "--exclude-table-data=deferred_(requests|answers)"  # kept for an hour, and large


def dump(address: str, password: str | None, major: int, out: IO[bytes]) -> None:
    """Write one snapshot of the database with pg_dump. `major` is the server's version."""
    program = find_client("pg_dump", major)
    finished = subprocess.run(
        [program, "--format=custom", "--no-password", _LEFT_OUT, f"--dbname={address}"],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        stdin=subprocess.DEVNULL,
        stdout=out,
        stderr=subprocess.PIPE,
    )
    if finished.returncode:
        raise EvgradeError(f"The backup failed: {_reason(finished.stderr)}")


class Archive:
    """A backup file, read through pg_restore."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self.name = path.resolve(), name
        try:
            with path.open("rb") as file:
                start = file.read(len(_MAGIC))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        if start != _MAGIC:
            raise InputError(f"{name} is not a backup of evgrade.")
        self._program = find_client("pg_restore")

    def check_whole(self) -> None:
        """Read the whole archive, to refuse one that is damaged."""
        with self._script(f"--file={os.devnull}") as lines:
            list(lines)

    def first_row(self, table: str) -> str | None:
        """Give a table's first row in the archive, as COPY text."""
        found = re.search(
            r"^COPY .*\n([^\\].*)", self._text("--data-only", f"--table={table}"), re.M
        )
        return found and found[1]

    def default_readers(self, schema: str) -> set[str]:
        """Give the roles that the archive's default privileges let read a schema."""
        granted = rf"^ALTER DEFAULT .* IN SCHEMA {schema} GRANT SELECT ON TABLES +TO (.+);$"
        return {name.strip('"') for name in re.findall(granted, self._text("--schema-only"), re.M)}

    @contextmanager
    def section(self, name: str) -> Iterator[Iterator[bytes]]:
        """Stream one section as SQL, without owners and rights, which are another server's."""
        options = ("--no-owner", "--no-acl", "--no-tablespaces", f"--section={name}")
        with self._script("--file=-", *options) as lines:
            yield (line for line in lines if not _NOT_FOR_THE_SERVER.fullmatch(line))

    def _text(self, *options: str) -> str:
        with self._script("--file=-", *options) as lines:
            return b"".join(lines).decode(errors="replace")

    @contextmanager
    def _script(self, *options: str) -> Iterator[IO[bytes]]:
        """Stream pg_restore's output, and raise an error if it fails."""
        with TemporaryFile() as complaints:
            command = [str(self._program), *options, str(self._path)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=complaints) as process:
                assert process.stdout
                yield process.stdout
            if process.returncode:
                complaints.seek(0)
                raise InputError(
                    f"{self.name} is damaged, or from a newer PostgreSQL than this machine's: "
                    f"{_reason(complaints.read())}"
                )


def _reason(complaints: bytes) -> str:
    """Give the first line of a PostgreSQL program's errors as a sentence."""
    first = complaints.decode(errors="replace").strip().partition("\n")[0]
    return re.sub(r"^pg_\w+: (error: )?", "", first).rstrip(".") + "."
