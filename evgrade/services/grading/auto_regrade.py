"""Regrading at the end of a command or a Python call. Each loads this, so it imports little."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from evgrade.progress import Progress
from evgrade.services.errors import SystemFault
from evgrade.services.workspace import Workspace
from evgrade.store.database import DATABASE_ERRORS
from evgrade.store.grading import states


@contextmanager
def regrading_afterwards(
    workspace: Workspace, display: Callable[[], AbstractContextManager[Progress]]
) -> Iterator[None]:
    """Regrade what the enclosed work has put out of date, however it came to store records."""

    def regrade() -> None:
        with workspace.engine.connect() as connection:
            if not states.last_change_is_ours(connection):
                return
        from evgrade.services.grading.regrading import regrade_out_of_date

        with display() as progress:
            if (done := regrade_out_of_date(workspace, progress)).items:
                progress.note(str(done))

    try:
        yield
    except Exception as error:  # the records that came before it are stored
        if isinstance(error, (SystemFault, OSError, *DATABASE_ERRORS)):
            raise
        regrade()
        raise
    regrade()
