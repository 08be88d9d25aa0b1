"""Collections, items as they are now, and people's decisions about them."""

from operator import attrgetter
from typing import Annotated

from fastapi import Query
from sqlalchemy import Connection

from evgrade.domain.accounts import Person
from evgrade.domain.browsing import CollectionMix, ItemQuery, ListedItem, Order, Place, Standing
from evgrade.domain.errors import InputError
from evgrade.domain.people.decisions import Label, Seen
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports.fields import change_fields, result_fields
from evgrade.services.browsing import paging
from evgrade.services.grading import collection_counts, item_details, item_lists
from evgrade.services.review import decisions, two_reviewers, undoing
from evgrade.web.access import Reviewer, Viewer
from evgrade.web.api.routing import (
    BAD_CURSOR,
    JSON_BODY,
    PAGE,
    Cursor,
    Fields,
    InCollection,
    Limit,
    api_router,
    number_in,
    page,
)
from evgrade.web.api.schemas import review as schemas
from evgrade.web.context import Id, Tx

router = api_router("Items and labels")
_SEARCH = "Words of the wording, the start of an id, or a cited PMID."


@router.get("/collections", response_model=schemas.Collections)
def list_collections(
    _: Viewer, connection: Tx, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """By name, each with its grade mix."""

    def fields(mix: CollectionMix) -> Fields:
        plain = ("name", "created_at", "items", "pending", "to_review")
        return {name: getattr(mix, name) for name in plain} | {
            "grades": {str(each): mix.standings.get(each, 0) for each in Standing},
            "two_reviewers": two_reviewers.has_two_reviewers(connection, mix.name),
        }

    try:
        after = bytes.fromhex(cursor or "").decode().replace("\0", "")
    except ValueError:
        raise InputError(BAD_CURSOR) from None
    mixes = collection_counts.list_mixes(connection, after, limit + 1)
    return page("collections", mixes, limit, fields, lambda mix: mix.name.encode().hex())


@router.get("/items", response_model=schemas.Items)
def list_items(
    _: Viewer,
    connection: Tx,
    collection: InCollection = None,
    search: Annotated[str, Query(max_length=item_lists.LONGEST_SEARCH, description=_SEARCH)] = "",
    grade: Standing | None = None,
    needs_review: bool | None = None,
    labelled: bool | None = None,
    cause: ReviewCause | None = None,
    order: Order = Order.SUBMITTED,
    limit: Limit = PAGE,
    cursor: Cursor = None,
) -> Fields:
    """Items as they are now. `needs_review=true&order=doubt` is the queue for reviewers."""
    query = ItemQuery(collection, search, grade, needs_review, labelled, cause, order)
    found = item_lists.list_items(connection, query, Place.parse(cursor) if cursor else None, limit)
    return {
        "items": list(map(_listed_fields, found.items)),
        "next": found.next and str(found.next),
        "partial": found.partial,
    }


@router.get("/items/lookup", response_model=schemas.Item, response_model_exclude_unset=True)
def look_up_item(
    person: Viewer,
    connection: Tx,
    id: Annotated[str, Query(max_length=1000, description="The id that it was submitted with.")],
    collection: InCollection = None,
) -> Fields:
    """An item by its own id, such as a result gives."""
    return _item_fields(connection, paging.item_id_of(connection, id, collection), person)


@router.get("/items/{item_id}", response_model=schemas.Item, response_model_exclude_unset=True)
def get_item(person: Viewer, connection: Tx, item_id: Id) -> Fields:
    """An item with its latest result."""
    return _item_fields(connection, item_id, person)


@router.get("/items/{item_id}/labels", response_model=schemas.Labels)
def list_labels(
    _: Viewer, connection: Tx, item_id: Id, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """Every label that an item has had, oldest first. One that awaits a second is not yet here."""
    decided, after = item_details.get_item(connection, item_id).labels, number_in(cursor) or 0
    standing = decided.open_labels()

    def fields(label: Label) -> Fields:
        plain = {name: getattr(label, name) for name in ("id", "grade", "by", "why", "created_at")}
        return plain | {"stands": label in standing}

    later = [label for label in decided.history if label.id > after]
    return page("labels", later, limit, fields, attrgetter("id"))


@router.post(
    "/items/{item_id}/labels",
    response_model=schemas.Ruling,
    response_model_exclude_unset=True,
    dependencies=[JSON_BODY],
)
def decide(person: Reviewer, connection: Tx, item_id: Id, decision: schemas.Decision) -> Fields:
    """Give an item a grade, in the name of the token's owner.

    If the item has changed since `seen`, the reply is 409 and says how. Only an editor settles a
    disagreement.
    """
    item = item_details.get_item(connection, item_id).labels
    _, ruling = decisions.set_label(
        connection,
        item.name,
        decision.grade,
        collection=item.collection,
        by=person.decider,
        why=decision.why or None,
        seen=Seen.from_token(decision.seen),
    )
    now = _item_fields(connection, item_id, person)
    return {"outcome": ruling.outcome, "remarks": ruling.remarks, "item": now}


@router.post(
    "/items/{item_id}/undo", response_model=schemas.Item, response_model_exclude_unset=True
)
def undo_decision(person: Reviewer, connection: Tx, item_id: Id) -> Fields:
    """Take back your own latest decision, while nobody has decided after you."""
    undoing.undo(connection, item_details.get_item(connection, item_id).id, person.decider)
    return _item_fields(connection, item_id, person)


@router.get("/agreement", response_model=schemas.Agreements)
def get_agreement(_: Viewer, connection: Tx, collection: str) -> Fields:
    """How well two reviewers agree in a collection, with Cohen's kappa."""
    found = two_reviewers.agreement(connection, collection)
    names = schemas.Agreement.model_fields
    return {"agreement": [{name: getattr(each, name) for name in names} for each in found]}


def _listed_fields(item: ListedItem) -> Fields:
    own = {
        "id": item.name,
        "item_id": item.id,
        "needs_review": bool(item.review_causes),
        "out_of_date": change_fields(item.out_of_date),
    }
    return {name: getattr(item, name, None) for name in schemas.ListedItem.model_fields} | own


def _item_fields(connection: Connection, item_id: int, person: Person) -> Fields:
    item = item_details.get_item(connection, item_id)
    own = two_reviewers.own_decisions(connection, [item_id], person.name).get(item_id)
    return result_fields(item.result) | {
        "item_id": item.id,
        "collection": item.collection,
        "status": item.status,
        "revision": item.labels.revision,
        "citations": [citation.text for citation in item.citations],
        "job_id": item.job_id,
        "two_reviewers": item.labels.two_reviewers,
        "disputed": item.labels.disputed,
        "withdrawn_since": item.withdrawn_since,
        "own_decision": own and own._asdict(),
        "seen": item.labels.now.token,
    }
