"""Finding the machine's own PostgreSQL programs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from evgrade.domain.errors import EvgradeError

OLDEST_SUPPORTED = 14
_USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_programs(major: int | None = None) -> Path:
    """Find the folder of the server programs: of that major version, or the newest."""
    found = {_major_version(folder / "postgres"): folder for folder in _candidates()}
    wanted = major or max([OLDEST_SUPPORTED, *found])
    if wanted in found:
        return found[wanted]
    apt, brew = _package_suffixes(major)
    version = f"{major}, which made this cluster," if major else f"{OLDEST_SUPPORTED} or newer"
    raise EvgradeError(
        f"The server programs of PostgreSQL {version} were not found. Install them with "
        f"`sudo apt-get install postgresql{apt}` (Debian, Ubuntu), `brew install postgresql{brew}` "
        "(macOS) or `conda install -c conda-forge postgresql`, "
        "or set EVGRADE_DATABASE_URL to a server."
    )


def find_client(name: str, major: int | None = None) -> Path:
    """Find a client program: the nearest no older than the server's `major`, or the newest."""
    programs = [folder / name for folder in _folders(name) if (folder / name).exists()]
    found = {_major_version(program): program for program in programs}
    if fitting := [version for version in found if version >= (major or OLDEST_SUPPORTED)]:
        return found[min(fitting) if major else max(fitting)]
    apt, brew = _package_suffixes(major)
    raise EvgradeError(
        f"{name} of PostgreSQL {major or OLDEST_SUPPORTED} or newer was not found. Install it with "
        f"`sudo apt-get install postgresql-client{apt}` (Debian, Ubuntu), "
        f"`brew install postgresql{brew}` (macOS) or "
        "`conda install -c conda-forge postgresql`."
    )


def _package_suffixes(major: int | None) -> tuple[str, str]:
    """Give the endings of apt's and Homebrew's package names for a major version, or for any."""
    return (f"-{major}", f"@{major}") if major else ("", "@17")


def _candidates() -> list[Path]:
    """List the folders that hold all the server programs."""
    needed = ("initdb", "pg_ctl", "postgres")
    return [folder for folder in _folders("pg_ctl") if all((folder / p).exists() for p in needed)]


def _folders(program: str) -> list[Path]:
    """List the folders in which a PostgreSQL program may be."""
    folders = [folder for pattern in _USUAL_FOLDERS for folder in Path("/").glob(pattern)]
    folders.append(Path(sys.prefix) / "bin")
    if on_path := shutil.which(program):
        folders.append(Path(on_path).resolve().parent)
    return folders


def _major_version(program: Path) -> int:
    reply = subprocess.run([program, "--version"], capture_output=True, text=True)
    number = re.search(r"\d+", reply.stdout)
    return int(number[0]) if number else 0
