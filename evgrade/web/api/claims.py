"""Excluding a cited study from an item, and restoring it."""

from evgrade.services.review.citations import set_excluded
from evgrade.web.access import Reviewer
from evgrade.web.api.decision_replies import reply_after_regrade
from evgrade.web.api.routing import JSON_BODY, Fields, api_router
from evgrade.web.api.schemas import review as schemas
from evgrade.web.dependencies import CurrentWorkspace, Id

router = api_router("Items and labels")


@router.post(
    "/items/{item_id}/exclusions",
    response_model=schemas.Ruling,
    response_model_exclude_unset=True,
    dependencies=[JSON_BODY],
)
def exclude_citation(
    person: Reviewer, workspace: CurrentWorkspace, item_id: Id, asked: schemas.Exclusion
) -> Fields:
    """Say that a cited study does not bear on this item, or restore it. The item is regraded.

    If the item has changed since `seen`, the reply is 409 and says how.
    """
    done = set_excluded(
        workspace,
        item_id,
        asked.pmid,
        exclude=asked.excluded,
        by=person.decider,
        why=asked.why or None,
        seen=asked.seen,
    )
    return reply_after_regrade(workspace, item_id, person, done)
