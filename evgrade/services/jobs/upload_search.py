"""Asking NCBI about an upload's references. That takes seconds for each, so the workers do it."""

import logging

from evgrade.domain.errors import EvgradeError
from evgrade.domain.references import MatchStatus
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.uploads import preview_with_matches
from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.references.matching import match_references
from evgrade.services.workspace import Workspace
from evgrade.store.grading import uploads

log = logging.getLogger(__name__)

_AT_ONCE = 25  # one request to ECitMatch


def start(workspace: Workspace, upload_id: int, progress: Progress = SILENT) -> None:
    """Queue the references that are still open. Also for another try after a failure."""
    _, outcomes = preview_with_matches(workspace, upload_id)
    unasked = [each.reference for each in outcomes if each.match.status is MatchStatus.FAILED]
    with workspace.transaction() as connection:
        uploads.ask(connection, upload_id, unasked)
    if unasked:
        notify_workers(workspace, progress)


def step(workspace: Workspace) -> bool:
    """Look up one batch of an upload's references, and say whether there was any.

    The claim is a row lock, which ends if this process dies.
    """
    with workspace.transaction() as connection:
        if not (claimed := uploads.claim(connection, _AT_ONCE)):
            return False
        errors: list[Exception] = []
        try:
            matches = match_references(
                workspace, list(claimed.values()), offline=False, on_outage=errors.append
            )
        except Exception as error:  # or every sweep would bring it back
            log.warning("A search failed", exc_info=not isinstance(error, EvgradeError))
            matches, errors = [], [error]
        answered = zip(claimed, matches, strict=False)
        uploads.answer(
            connection, {k: m for k, m in answered if m.status is not MatchStatus.FAILED}
        )
        for failure in errors:
            ours = isinstance(failure, EvgradeError)
            problem = str(failure) if ours else "The search failed. The worker's log says why."
            uploads.give_up(connection, min(claimed), problem)
    return True
