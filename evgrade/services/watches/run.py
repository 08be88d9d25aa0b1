"""One run of the watches: search PubMed, screen the new records, and send the digest."""

from datetime import UTC, date, datetime

from evgrade.domain.errors import Conflict, EvgradeError
from evgrade.domain.watches import WatchRunSummary
from evgrade.progress import SILENT, Progress
from evgrade.services.watches.digest import send_digest
from evgrade.services.watches.impact import reassess_news
from evgrade.services.watches.screening import screen_new_records, screen_query_hits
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
) -> WatchRunSummary:
    """Run all watches once. A failure of PubMed or the mail server is listed, and stops no step."""
    with try_lock(workspace.engine, Lock.WATCHING) as ours:
        if not ours:
            raise Conflict("The watches are being run by another process.")
        with workspace.transaction() as connection:
            watching = bool(watches.all_ids(connection))
        notes: list[str] = []
        failures: list[str] = []
        if watching and not offline and workspace.settings.watch_requests:
            # Imported here, because the HTTP client would slow the start of every offline run.
            from evgrade.services.watches.pubmed_search import search_for_watches

            notes, failures = search_for_watches(
                workspace, today or datetime.now(UTC).date(), progress
            )
        items, records, added = screen_new_records(workspace, progress)
        added += screen_query_hits(workspace, progress)
        reassess_news(workspace, None, progress)
        with workspace.transaction() as connection:
            news.refresh_alerts(connection, news.items_ever_alerted(connection))
        try:
            notes += ["The digest was sent."] if send_digest(workspace) else []
        except EvgradeError as error:
            failures.append(str(error))
    return WatchRunSummary(items, records, len(added), sum(added), notes, failures)


def run_nightly_watches(workspace: Workspace, progress: Progress, *, offline: bool = False) -> str:
    """Run the watches as a nightly step: return its summary, or raise it if anything failed."""
    done = run_watches(workspace, offline=offline, progress=progress)
    if done.failures:
        raise EvgradeError(summary(done))
    return summary(done) if done.items else ""


def summary(done: WatchRunSummary) -> str:
    """Word what a run of the watches did."""
    found = (
        f"Looked at {counted(done.records, 'new record')} for "
        f"{counted(done.items, 'watched item')}: {counted(done.alerts, 'alert')}, "
        f"{done.news - done.alerts:,} quiet."
    )
    return " ".join([found if done.items else "Nothing is watched.", *done.notes, *done.failures])
