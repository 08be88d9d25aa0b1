"""A private PostgreSQL cluster, reached through a Unix socket in a folder closed to others."""

import fcntl
import hashlib
import os
import pwd
import re
import shutil
import stat
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from psycopg import pq

from evgrade.domain.errors import EvgradeError
from evgrade.runtime.postgres_programs import find_programs

_CONFIGURATION = """\
listen_addresses = ''
port = 5432
unix_socket_directories = '{socket}'
shared_buffers = 256MB
work_mem = 32MB
max_wal_size = 4GB
random_page_cost = 1.1
"""
_START_ATTEMPTS = 20


class Cluster:
    """The PostgreSQL server that evgrade runs in its home when the user names no other."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._folder = home / "postgres"
        self._data = self._folder / "data"
        self._log = self._folder / "server.log"
        self._socket = self._folder / "run"
        self._account = _server_account()
        # Socket paths end at about 100 bytes, and some characters mean something in a host list.
        if not re.fullmatch(r"[\w./-]{1,80}", str(self._socket), re.ASCII):
            digest = hashlib.sha256(bytes(home)).hexdigest()[:16]
            self._socket = Path(f"/tmp/evgrade-{os.geteuid()}-{digest}")

    @property
    def url(self) -> str:
        return f"postgresql://evgrade@/evgrade?host={quote(str(self._socket))}&port=5432"

    def is_running(self) -> bool:
        if not self._socket.exists():
            return False
        self._check_private(self._socket)
        return self._ping() == pq.Ping.OK

    def start(self) -> None:
        """Start the server unless it runs, creating the cluster on first use."""
        if self.is_running():
            return
        with self._locked():
            if not self._data.exists():
                self._create()
            self._make_private(self._socket)
            (self._data / "evgrade.conf").write_text(_CONFIGURATION.format(socket=self._socket))
            (self._data / "evgrade.conf").chmod(0o644)
            self._launch()

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        if not self._data.exists():
            return False
        with self._locked():
            self._forget_dead_server()
            if self._pg_ctl("status").returncode:
                return False
            _require(self._pg_ctl("stop", "--mode=fast"), "stop")
            with suppress(OSError):
                self._socket.rmdir()
            return True

    def _create(self) -> None:
        programs = find_programs()
        self._make_private(self._folder)
        if self._run("/bin/sh", "-c", 'cd "$0"', self._folder).returncode:
            raise EvgradeError(
                f"PostgreSQL does not run as root, and the account {self._account.pw_name!r} "
                f"cannot enter the folders above {self.home}. Set EVGRADE_HOME to a place that "
                "it can reach, such as /var/lib/evgrade, or unset it."
            )
        for abandoned in self._folder.glob("new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # Built aside and renamed, so that an interrupted initdb leaves no half-made cluster.
        new = Path(tempfile.mkdtemp(prefix="new-", dir=self._folder))
        self._make_private(new)
        options = ("--username=evgrade", "--auth=trust", "--encoding=UTF8", "--locale=C")
        _require(self._run(programs / "initdb", "-D", new, *options), "be created")
        single = (programs / "postgres", "--single", "-D", new, "postgres")
        _require(self._run(*single, input="CREATE DATABASE evgrade\n"), "be created")
        with (new / "postgresql.conf").open("a") as configuration:
            configuration.write("include = 'evgrade.conf'\n")
        new.rename(self._data)

    def _launch(self) -> None:
        """Run pg_ctl start until the server answers."""
        # After a kill, the old server's children hold its shared memory for a moment.
        for _ in range(_START_ATTEMPTS):
            if (answer := self._ping()) == pq.Ping.OK:
                return
            if answer != pq.Ping.REJECT:
                self._forget_dead_server()
                if not self._pg_ctl("start", "--timeout=600").returncode:
                    return
            time.sleep(0.5)
        last_lines = "\n".join(self._log.read_text(errors="replace").splitlines()[-4:])
        raise EvgradeError(f"The private PostgreSQL did not start. {self._log} ends:\n{last_lines}")

    def _forget_dead_server(self) -> None:
        """Remove a zombie server's lock files. Containers often never reap one."""
        lock_file = self._data / "postmaster.pid"
        with suppress(OSError, IndexError):
            pid = lock_file.read_text().split()[0]
            if "State:\tZ" in Path(f"/proc/{pid}/status").read_text():
                lock_file.unlink()
                (self._socket / ".s.PGSQL.5432.lock").unlink()

    def _ping(self) -> int:
        return pq.PGconn.ping(f"{self.url}&connect_timeout=10".encode())

    def _pg_ctl(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        programs = find_programs(int((self._data / "PG_VERSION").read_text()))
        # pg_ctl hands its paths to a shell, so it gets none that a user has spelled.
        paths = ("-D", "data", "-l", self._log.name)
        return self._run(programs / "pg_ctl", *paths, "--wait", *arguments, cwd=self._folder)

    def _run(
        self, *command: str | Path, input: str = "", cwd: Path = Path("/")
    ) -> subprocess.CompletedProcess[str]:
        """Run a program as the server's account, in a clean environment."""
        identity: dict[str, Any] = {}
        if os.geteuid() == 0:
            account = self._account
            identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return subprocess.run(
            command,
            input=input,
            cwd=cwd,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            start_new_session=True,
            **identity,
        )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Create the home, and keep other processes from starting or stopping the server."""
        missing = [folder for folder in self.home.parents if not folder.exists()]
        self.home.mkdir(parents=True, exist_ok=True)
        if os.geteuid() == 0:
            for ours in (self.home, *missing):
                ours.chmod(ours.stat().st_mode | stat.S_IXGRP | stat.S_IXOTH)
        with (self.home / "postgres.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _make_private(self, folder: Path) -> None:
        """Create a folder that only the server's account can enter."""
        folder.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0 and folder.lstat().st_uid == 0:
            os.chown(folder, self._account.pw_uid, self._account.pw_gid, follow_symlinks=False)
        self._check_private(folder)

    def _check_private(self, folder: Path) -> None:
        found = folder.lstat()
        ours = found.st_uid in (self._account.pw_uid, os.geteuid())
        if not ours or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
            raise EvgradeError(
                f"{folder} must be a folder that belongs to {self._account.pw_name} alone "
                "(mode 0700). Correct that, or set EVGRADE_HOME to another place."
            )


def _server_account() -> pwd.struct_passwd:
    """Choose the account that runs PostgreSQL, which refuses to run as root."""
    with suppress(KeyError):
        return pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("postgres")
    if os.geteuid():
        raise EvgradeError("PostgreSQL needs a named account. Set EVGRADE_DATABASE_URL instead.")
    return pwd.getpwnam("nobody")


def _require(finished: subprocess.CompletedProcess[str], action: str) -> None:
    """Raise an error if a server program failed."""
    if finished.returncode:
        raise EvgradeError(f"The private PostgreSQL could not {action}: {finished.stderr.strip()}")
