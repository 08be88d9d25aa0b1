"""Judging GRADE's domains for an item."""

from evgrade.services.review.certainty import judge_domain
from evgrade.web.access import Reviewer
from evgrade.web.api.decision_replies import reply_after_regrade
from evgrade.web.api.routing import JSON_BODY, Fields, api_router
from evgrade.web.api.schemas import review as schemas
from evgrade.web.dependencies import CurrentWorkspace, Id

router = api_router("Items and labels")


@router.post(
    "/items/{item_id}/certainty",
    response_model=schemas.Ruling,
    response_model_exclude_unset=True,
    dependencies=[JSON_BODY],
)
def judge_certainty(
    person: Reviewer, workspace: CurrentWorkspace, item_id: Id, asked: schemas.DomainDecision
) -> Fields:
    """Judge one of GRADE's domains, or withdraw that. The item is rated again.

    If the item has changed since `seen`, the reply is 409 and says how.
    """
    done = judge_domain(
        workspace,
        item_id,
        asked.domain,
        asked.judgement,
        by=person.decider,
        why=asked.why or None,
        seen=asked.seen,
    )
    return reply_after_regrade(workspace, item_id, person, done)
