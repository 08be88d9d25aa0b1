"""A person says that a cited study does not bear on an item, or takes that back."""

from typing import Any

from evgrade.domain.grading.results import Result
from evgrade.domain.review.decisions import Decider, ExcludeCitation
from evgrade.progress import SILENT, Progress
from evgrade.services.review.regraded_decisions import RegradedDecision, decide_and_regrade
from evgrade.services.workspace import Workspace


def set_excluded(
    workspace: Workspace,
    item: str | int,
    pmid: int,
    *,
    exclude: bool,
    collection: str | None = None,
    by: Decider,
    why: str | None = None,
    seen: str | None = None,
    progress: Progress = SILENT,
) -> RegradedDecision:
    """Exclude or restore a study for this item alone, and regrade it.

    With the token `seen`, anything that has changed since is a Conflict.
    """

    def decision(_: Result, **common: Any) -> ExcludeCitation:
        return ExcludeCitation(pmid=pmid, exclude=exclude, by=by, why=why, **common)

    return decide_and_regrade(workspace, item, collection, seen, decision, progress)
