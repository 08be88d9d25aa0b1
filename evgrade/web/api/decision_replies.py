"""The reply to a decision about an item, which every kind of decision shares."""

from sqlalchemy import Connection

from evgrade.domain.review.history import DecisionResult
from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.review.regraded_decisions import RegradedDecision
from evgrade.services.workspace import Workspace
from evgrade.web.access import Reviewer
from evgrade.web.api.grading.items import item_fields
from evgrade.web.api.routing import Fields


def decision_reply(
    connection: Connection, item_id: int, person: Reviewer, result: DecisionResult
) -> Fields:
    """Give what became of a decision, with the item as this person now sees it."""
    return {
        "outcome": result.outcome,
        "remarks": result.remarks,
        "decision_id": result.decision_id,
        "item": item_fields(connection, item_id, person),
    }


def reply_after_regrade(
    workspace: Workspace, item_id: int, person: Reviewer, done: RegradedDecision
) -> Fields:
    """Reply to a decision that regrades its item, and wake the workers if that is left to them."""
    if not done.after:
        notify_workers(workspace)
    with workspace.transaction() as connection:
        return decision_reply(connection, item_id, person, done.decision)
