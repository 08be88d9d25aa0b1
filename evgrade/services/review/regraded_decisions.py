"""Making a decision that changes an item's result, and regrading the item at once."""

from collections.abc import Callable
from typing import NamedTuple

from evgrade.domain.grading.results import Result
from evgrade.domain.review.decisions import Channel, Decision, ItemVersion
from evgrade.domain.review.history import DecisionResult
from evgrade.progress import Progress
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.item_details import get_item
from evgrade.services.grading.item_lookup import item_id_of
from evgrade.services.grading.regrading import create_item_job
from evgrade.services.review.decisions import decide_one, lock_item
from evgrade.services.workspace import Workspace


class RegradedDecision(NamedTuple):
    """A recorded decision, with the item's result before and after."""

    decision: DecisionResult
    job_id: int
    before: Result
    after: Result | None  # None while the regrade waits for the workers


def decide_and_regrade(
    workspace: Workspace,
    item: str | int,
    collection: str | None,
    seen: str | None,
    make: Callable[..., Decision],
    progress: Progress,
) -> RegradedDecision:
    """Record the decision that `make` gives for the item's result, `item_id`, `seen` and `channel`.

    With the token `seen`, anything that has changed since is a Conflict.
    """
    with workspace.transaction() as connection:
        locked = lock_item(connection, item_id_of(connection, item, collection))
        before = get_item(connection, locked.item_id).result
        decision = make(
            before,
            item_id=locked.item_id,
            seen=locked.now if seen is None else ItemVersion.from_token(seen),
            channel=Channel.DIRECT if seen is None else Channel.PAGE,
        )
        result = decide_one(connection, decision)
        job = create_item_job(workspace, connection, locked.collection_id, locked.item_id)
    if job.foreground:
        job = run_in_foreground(workspace, job.id, progress)
    if job.pending and not job.foreground:
        return RegradedDecision(result, job.id, before, None)
    with workspace.transaction() as connection:
        return RegradedDecision(result, job.id, before, get_item(connection, locked.item_id).result)
