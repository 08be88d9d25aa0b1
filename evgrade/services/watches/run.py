"""One run of the watches: ask PubMed, look at what has arrived, and send the digest."""

from datetime import UTC, date, datetime

from evgrade.domain.errors import Conflict, EvgradeError
from evgrade.domain.watches import Look
from evgrade.progress import SILENT, Progress
from evgrade.services.watches.digest import send_digest
from evgrade.services.watches.impact import weigh_again
from evgrade.services.watches.screening import look_at_arrivals, look_at_hits
from evgrade.services.workspace import Workspace
from evgrade.store.database import Lock, try_lock
from evgrade.store.watches import news, watches
from evgrade.wording import counted


def run_watches(
    workspace: Workspace,
    *,
    offline: bool = False,
    progress: Progress = SILENT,
    today: date | None = None,
) -> Look:
    """What PubMed or the mail server fails to do is among the failures, and the rest is done."""
    with try_lock(workspace.engine, Lock.WATCHING) as ours:
        if not ours:
            raise Conflict("The watches are being run by another process.")
        with workspace.transaction() as connection:
            watching = bool(watches.ids(connection))
        notes: list[str] = []
        failures: list[str] = []
        if watching and not offline and workspace.settings.watch_requests:
            # Imported here, because the HTTP client would slow the start of every offline run.
            from evgrade.services.watches.pubmed_search import ask_pubmed

            notes, failures = ask_pubmed(workspace, today or datetime.now(UTC).date(), progress)
        items, records, added = look_at_arrivals(workspace, progress)
        added += look_at_hits(workspace, progress)
        weigh_again(workspace, None, progress)
        with workspace.transaction() as connection:
            news.refresh_alerts(connection, news.items_ever_alerted(connection))
        try:
            notes += ["The digest was sent."] if send_digest(workspace) else []
        except EvgradeError as error:
            failures.append(str(error))
    return Look(items, records, len(added), sum(added), notes, failures)


def night_of_watches(workspace: Workspace, progress: Progress, *, offline: bool = False) -> str:
    """The nightly run's step. It says nothing where nothing is watched."""
    look = run_watches(workspace, offline=offline, progress=progress)
    if look.failures:
        raise EvgradeError(summary(look))
    return summary(look) if look.items else ""


def summary(look: Look) -> str:
    found = (
        f"Looked at {counted(look.records, 'new record')} for "
        f"{counted(look.items, 'watched item')}: {counted(look.alerts, 'alert')}, "
        f"{look.news - look.alerts:,} quiet."
    )
    return " ".join([found if look.items else "Nothing is watched.", *look.notes, *look.failures])
