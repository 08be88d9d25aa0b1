"""Checking whether the operator's language model is good enough to read studies."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.findings.reader_check import ReaderCheck
from evgrade.progress import SILENT, Progress
from evgrade.services.workspace import Workspace
from evgrade.settings import Settings
from evgrade.store.findings import llm_requests


class ReaderStatus(NamedTuple):
    """The language model's address and limits, its use today, and its last check."""

    url: str
    model: str
    concurrency: int
    daily_tokens: int
    tokens_today: int
    check: ReaderCheck | None
    check_queued: bool


def reader_status(connection: Connection, settings: Settings) -> ReaderStatus | None:
    """Give the model's status, or None if the operator has set none up."""
    if not settings.reader_address:
        return None
    url, model = settings.require_reader()
    limits = settings.reader_concurrency, settings.reader_daily_tokens
    used, check = (
        llm_requests.tokens_today(connection),
        llm_requests.latest_check(connection, url, model),
    )
    return ReaderStatus(url, model, *limits, used, *check)


def check_reader(workspace: Workspace, progress: Progress = SILENT) -> ReaderCheck:
    """Try the model on invented studies, and store how it did. No user's text is sent."""
    from evgrade.readers.llm.examination import known_cases, mark  # loads the numerical libraries
    from evgrade.services.findings.llm_requests import ModelSession

    url, model = workspace.settings.require_reader()
    cases, session = known_cases(), ModelSession(workspace)
    answers, errors, _ = session.run(
        session.ask,
        [each.question for each in cases],
        lambda done: progress.step("Asking the language model", done, len(cases)),
    )
    scores, mistakes = ((), ()) if session.error else mark(cases, answers, errors)
    now = datetime.now(UTC)
    check = ReaderCheck(url, model, now, scores, mistakes, session.tokens, session.error)
    with workspace.transaction() as connection:
        llm_requests.save_check(connection, check)
    return check


def queue_check(connection: Connection, settings: Settings) -> None:
    """Leave a check to the workers, for a caller who cannot wait."""
    settings.require_reader()
    llm_requests.queue_check(connection)


def run_queued_check(workspace: Workspace) -> None:
    """Run the check that was asked for, if any. A worker that knows no model leaves it."""
    with workspace.transaction() as connection:
        claimed = workspace.settings.reader_address and llm_requests.claim_check(connection)
    if claimed:
        check_reader(workspace)
