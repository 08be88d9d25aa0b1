"""Collections, and items as they are now."""

from typing import Annotated

from fastapi import Query
from sqlalchemy import Connection

from evgrade.domain.accounts import Person
from evgrade.domain.claims import Support
from evgrade.domain.errors import InputError
from evgrade.domain.grading.item_views import (
    CollectionCounts,
    CurrentGrade,
    ItemQuery,
    ListedItem,
    Order,
    PageCursor,
)
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports.fields import change_fields, rating_count_fields, rating_fields
from evgrade.reports.results.fields import result_fields
from evgrade.services.grading import collection_counts, item_details, item_lists, item_lookup
from evgrade.services.review import two_reviewers
from evgrade.web.access import Viewer
from evgrade.web.api.routing import (
    BAD_CURSOR,
    PAGE,
    Cursor,
    Fields,
    InCollection,
    Limit,
    api_router,
    page,
)
from evgrade.web.api.schemas import grading as schemas
from evgrade.web.dependencies import Id, Transaction

router = api_router("Items and labels")
_SEARCH = "Words or their starts, the start of an id, or a cited PMID, DOI or author."
RatingValue = Annotated[
    str | None,
    Query(description="A value of the scale, or `not checked`."),
]


@router.get("/collections", response_model=schemas.Collections)
def list_collections(
    _: Viewer, connection: Transaction, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """By name, each with its grade mix."""

    def fields(mix: CollectionCounts) -> Fields:
        plain = ("name", "created_at", "items", "pending", "to_review", "scale")
        return {name: getattr(mix, name) for name in plain} | {
            "grades": {str(each): mix.grades.get(each, 0) for each in CurrentGrade},
            "ratings": rating_count_fields(mix.ratings) if mix.ratings else [],
            "inactive_models": mix.inactive_models,
            "two_reviewers": two_reviewers.has_two_reviewers(connection, mix.name),
        }

    try:
        after = bytes.fromhex(cursor or "").decode().replace("\0", "")
    except ValueError:
        raise InputError(BAD_CURSOR) from None
    mixes = collection_counts.list_counts(connection, after, limit + 1)
    return page("collections", mixes, limit, fields, lambda mix: mix.name.encode().hex())


@router.get("/items", response_model=schemas.Items)
def list_items(
    _: Viewer,
    connection: Transaction,
    collection: InCollection = None,
    search: Annotated[str, Query(max_length=item_lists.LONGEST_SEARCH, description=_SEARCH)] = "",
    grade: CurrentGrade | None = None,
    needs_review: bool | None = None,
    labelled: bool | None = None,
    cause: ReviewCause | None = None,
    support: Support | None = None,
    rating: RatingValue = None,
    claimed_rating: RatingValue = None,
    order: Order = Order.SUBMITTED,
    limit: Limit = PAGE,
    cursor: Cursor = None,
) -> Fields:
    """Items as they are now. `needs_review=true&order=doubt` is the queue for reviewers."""
    query = ItemQuery(
        collection,
        search,
        grade,
        needs_review,
        labelled,
        cause,
        order,
        support,
        rating,
        claimed_rating,
    )
    found = item_lists.list_items(
        connection, query, PageCursor.parse(cursor) if cursor else None, limit
    )
    return {
        "items": list(map(_listed_fields, found.items)),
        "next": found.next and str(found.next),
        "partial": found.partial,
    }


@router.get("/items/lookup", response_model=schemas.Item, response_model_exclude_unset=True)
def look_up_item(
    person: Viewer,
    connection: Transaction,
    id: Annotated[str, Query(max_length=1000, description="The id that it was submitted with.")],
    collection: InCollection = None,
) -> Fields:
    """An item by its own id, such as a result gives."""
    return item_fields(connection, item_lookup.item_id_of(connection, id, collection), person)


@router.get("/items/{item_id}", response_model=schemas.Item, response_model_exclude_unset=True)
def get_item(person: Viewer, connection: Transaction, item_id: Id) -> Fields:
    """An item with its latest result."""
    return item_fields(connection, item_id, person)


def _listed_fields(item: ListedItem) -> Fields:
    own = {
        "id": item.name,
        "item_id": item.id,
        "needs_review": bool(item.review_causes),
        "out_of_date": change_fields(item.out_of_date),
        "grade_range": item.grade_range and list(item.grade_range),
        "rating": item.rating and rating_fields(item.rating),
    }
    return {name: getattr(item, name, None) for name in schemas.ListedItem.model_fields} | own


def item_fields(connection: Connection, item_id: int, person: Person) -> Fields:
    item = item_details.get_item(connection, item_id)
    own = two_reviewers.own_decision(item.decisions, person.decider)
    return result_fields(item.result) | {
        "item_id": item.id,
        "collection": item.collection,
        "status": item.status,
        "revision": item.decisions.revision,
        "citations": [citation.text for citation in item.citations],
        "job_id": item.job_id,
        "two_reviewers": item.decisions.two_reviewers,
        "disputed": item.decisions.disputed,
        "withdrawn_since": item.withdrawn_since,
        "own_decision": own and own._asdict(),
        "seen": item.decisions.seen_by(person.decider).token,
    }
