"""Turning errors of the database and the home folder into messages that name the cause."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evgrade.domain.errors import EvgradeError
from evgrade.store.database import DATABASE_ERRORS
from evgrade.store.errors import diagnose

_NEXT_TO_NOTHING = 16 << 20  # bytes


class SystemFault(EvgradeError):
    """Something that all work needs has failed. No item or statement is to blame."""


class DatabaseUnavailable(SystemFault):
    """The server is away or busy. Trying again later may work."""


class DatabaseReplaced(DatabaseUnavailable):
    """The database was restored or upgraded, so ids that were read before mean nothing."""


class Suspended(DatabaseUnavailable):
    """This process stood still, and another ended its transaction. It can connect again."""


@contextmanager
def translating_errors(home: Path) -> Iterator[None]:
    """Raise the block's database and disk errors as EvgradeErrors that name the cause."""
    try:
        yield
    except (OSError, *DATABASE_ERRORS) as error:
        if plain := translate_error(error, home):
            raise plain from None
        raise


def translate_error(error: BaseException, home: Path) -> EvgradeError | None:
    """Give the EvgradeError for a fault of the database or the home, and else None."""
    if isinstance(error, EvgradeError):
        return error
    if isinstance(error, DATABASE_ERRORS):
        fault = diagnose(error)
        lasting = EvgradeError if fault.of_statement else SystemFault
        return (DatabaseUnavailable if fault.passing else lasting)(fault.message(error))
    if not isinstance(error, OSError) or not _is_about_home(error, home):
        return None
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return SystemFault(
            f"The disk of evgrade's home, {home}, is full: {error.strerror}. "
            "Free some space there, and try again."
        )
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR, errno.EEXIST):
        return SystemFault(
            f"evgrade cannot write in its home, {home}: {error.strerror} ({error.filename}). "
            "Correct that, or set EVGRADE_HOME to a folder that you can write in."
        )
    return None


def _is_about_home(error: OSError, home: Path) -> bool:
    """Tell whether a file error is about evgrade's home."""
    if isinstance(error.filename, str | Path):
        path = Path(error.filename)
        return path.is_relative_to(home) or path in home.parents
    # A write to an open file names none.
    full = error.errno == errno.ENOSPC and home.exists()
    return full and shutil.disk_usage(home).free < _NEXT_TO_NOTHING
