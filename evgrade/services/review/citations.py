"""A person says that a cited study does not bear on an item, or takes that back."""

from typing import NamedTuple

from evgrade.domain.grading.results import Result
from evgrade.domain.review.decisions import Channel, Decider, ExcludeCitation, ItemVersion
from evgrade.domain.review.history import DecisionResult
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.item_details import get_item
from evgrade.services.grading.item_lookup import item_id_of
from evgrade.services.grading.regrading import create_item_job
from evgrade.services.review.decisions import decide_one, lock_item
from evgrade.services.workspace import Workspace


class ExclusionResult(NamedTuple):
    """A recorded exclusion or restoration, with the item's result before and after."""

    decision: DecisionResult
    job_id: int
    before: Result
    after: Result | None  # None while the regrade waits for the workers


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
) -> ExclusionResult:
    """Exclude or restore a study for this item alone, and regrade it.

    With the token `seen`, anything that has changed since is a Conflict.
    """
    with workspace.transaction() as connection:
        locked = lock_item(connection, item_id_of(connection, item, collection), to_regrade=True)
        before = get_item(connection, locked.item_id).result
        decision = ExcludeCitation(
            item_id=locked.item_id,
            pmid=pmid,
            exclude=exclude,
            by=by,
            why=why,
            seen=locked.now if seen is None else ItemVersion.from_token(seen),
            channel=Channel.DIRECT if seen is None else Channel.PAGE,
        )
        result = decide_one(connection, decision)
        job = create_item_job(workspace, connection, locked.collection_id, locked.item_id)
    if not job.foreground:
        return ExclusionResult(result, job.id, before, None)
    run_in_foreground(workspace, job.id, progress)
    with workspace.transaction() as connection:
        return ExclusionResult(result, job.id, before, get_item(connection, locked.item_id).result)
