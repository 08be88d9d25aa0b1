"""The nightly run: take up the mirror, refresh records, regrade, run the watches, retrain."""

from datetime import datetime

from evgrade.domain.errors import EvgradeError
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.ncbi.entrez import EntrezRefused, EntrezUnavailable
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.regrading import create_regrading_jobs
from evgrade.services.jobs.schedule import due_night
from evgrade.services.models.retraining import NOTHING_NEW, retrain
from evgrade.services.records import mirror
from evgrade.services.records.fetching import refresh_stale
from evgrade.services.watches.run import run_nightly_watches
from evgrade.services.watches.screening import news_filter
from evgrade.services.workspace import Workspace
from evgrade.store.database import Lock, describe, try_lock
from evgrade.store.jobs import nights
from evgrade.wording import counted


def refresh(workspace: Workspace, days: float | None = None, progress: Progress = SILENT) -> str:
    """Check stale records and regrade the items that they change, also after an outage."""
    days = workspace.settings.refresh_days if days is None else days
    try:
        counts = refresh_stale(workspace, days, progress)
    except (EntrezUnavailable, EntrezRefused) as error:
        raise EvgradeError(_regrade_after(str(error), workspace, progress)) from None
    outcomes = [
        f"{counts['updated'] + counts['new']:,} changed",
        f"{counts['missing']:,} not in PubMed's reply",
        *(f"{counts[name]:,} {name}" for name in ("deleted", "unreadable") if counts[name]),
    ]
    checked = f"Checked {counted(counts.total(), 'record')}: {', '.join(outcomes)}."
    if counts["deleted"]:
        checked += " A record that PubMed keeps lacking counts as deleted until it is imported."
    return _regrade_after(checked, workspace, progress)


def sync_mirror(workspace: Workspace, progress: Progress = SILENT, *, again: bool = False) -> str:
    """Apply the mirror's new files and regrade the items that they change, also after a stop."""
    try:
        applied = mirror.sync(workspace, news_filter(workspace), progress, again=again)
    except mirror.SyncStopped as error:
        error.args = (_regrade_after(str(error), workspace, progress),)
        raise
    return _regrade_after(applied, workspace, progress)


def _regrade_after(summary: str, workspace: Workspace, progress: Progress) -> str:
    """Regrade the items whose records have changed, and add their count to the summary."""
    job_ids = create_regrading_jobs(
        workspace, None, only_changed=True, offline=True, foreground=True
    )
    done = [run_in_foreground(workspace, job_id, progress) for job_id in job_ids]
    failed = sum(job.failed for job in done)
    summary += f" Regraded {counted(sum(job.total for job in done) - failed, 'item')}."
    if failed:
        raise EvgradeError(f"{summary} {failed:,} failed.")
    return summary


def run_if_due(
    workspace: Workspace, progress: Progress = SILENT, now: datetime | None = None
) -> str | None:
    """Do the nightly run and give its summary; None if it is over or under way elsewhere."""
    with try_lock(workspace.engine, Lock.NIGHTLY) as ours:
        with workspace.transaction() as connection:
            if not ours or (night := due_night(connection, workspace.settings, now)) is None:
                return None
            nights.begin(connection, night)
            mirrored = mirror.state(connection) is not None
        offline = workspace.settings.refresh_requests == 0
        status, parts = "done", []
        for step in (
            lambda: mirror.sync(workspace, news_filter(workspace), progress) if mirrored else "",
            lambda: refresh(workspace, progress=progress),
            lambda: run_nightly_watches(workspace, progress, offline=offline),
            lambda: str(retrain(workspace, offline=offline, progress=progress) or NOTHING_NEW),
        ):
            try:
                parts.append(step())
            except Exception as error:  # a failed step is recorded, and does not stop the next
                status = "failed"
                parts.append(describe(error))
        summary = " ".join(filter(None, parts))
        with workspace.transaction() as connection:
            nights.end(connection, night, status, summary)
    if status == "failed":
        raise EvgradeError(f"The nightly run failed. {summary}")
    return summary
