"""People's decisions about items."""

from operator import attrgetter

from evgrade.domain.review.history import Label, StoredDecision
from evgrade.services.grading import item_details
from evgrade.services.review import decisions, two_reviewers
from evgrade.web.access import Reviewer, Viewer
from evgrade.web.api.decision_replies import decision_reply
from evgrade.web.api.grading.items import item_fields
from evgrade.web.api.routing import (
    JSON_BODY,
    PAGE,
    Cursor,
    Fields,
    Limit,
    api_router,
    cursor_number,
    page,
)
from evgrade.web.api.schemas import review as schemas
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction

router = api_router("Items and labels")


@router.get("/items/{item_id}/labels", response_model=schemas.Labels)
def list_labels(
    _: Viewer, connection: Transaction, item_id: Id, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """Every label that an item has had, oldest first. One that awaits a second is not yet here."""
    decided, after = (
        item_details.get_item(connection, item_id).decisions,
        cursor_number(cursor) or 0,
    )
    standing = decided.open_labels()

    def fields(label: Label) -> Fields:
        plain = {name: getattr(label, name) for name in ("id", "grade", "by", "why", "created_at")}
        return plain | {"stands": label in standing}

    later = [label for label in decided.labels if label.id > after]
    return page("labels", later, limit, fields, attrgetter("id"))


@router.post(
    "/items/{item_id}/labels",
    response_model=schemas.Ruling,
    response_model_exclude_unset=True,
    dependencies=[JSON_BODY],
)
def decide(
    person: Reviewer, connection: Transaction, item_id: Id, decision: schemas.Decision
) -> Fields:
    """Give an item a grade, in the name of the token's owner.

    If the item has changed since `seen`, the reply is 409 and says how. Only an editor settles a
    disagreement.
    """
    why, seen = decision.why or None, decision.seen
    _, result = decisions.set_label(
        connection, item_id, decision.grade, by=person.decider, why=why, seen=seen
    )
    return decision_reply(connection, item_id, person, result)


@router.get("/items/{item_id}/decisions", response_model=schemas.PastDecisions)
def list_decisions(
    person: Viewer, connection: Transaction, item_id: Id, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """Decisions of every kind about an item, oldest first. Others' held ones are left out."""
    visible = item_details.get_item(connection, item_id).decisions.visible_to(person.decider)

    def fields(entry: StoredDecision) -> Fields:
        return {name: getattr(entry, name) for name in schemas.PastDecision.model_fields}

    later = visible[cursor_number(cursor) or 0 :]
    return page("decisions", later, limit, fields, lambda entry: visible.index(entry) + 1)


@router.post(
    "/items/{item_id}/undo", response_model=schemas.Item, response_model_exclude_unset=True
)
def undo_decision(
    person: Reviewer, workspace: CurrentWorkspace, item_id: Id, asked: schemas.Undo | None = None
) -> Fields:
    """Take back your own latest decision, while nobody has decided after you.

    The reply is 409 if the one that you name is not the latest, or has been undone.
    """
    decisions.undo(workspace, item_id, asked.decision_id if asked else None, by=person.decider)
    with workspace.transaction() as connection:
        return item_fields(connection, item_id, person)


@router.get("/agreement", response_model=schemas.Agreements)
def get_agreement(_: Viewer, connection: Transaction, collection: str) -> Fields:
    """How well two reviewers agree in a collection, with Cohen's kappa."""
    found = two_reviewers.agreement(connection, collection)
    names = schemas.Agreement.model_fields
    return {"agreement": [{name: getattr(each, name) for name in names} for each in found]}
