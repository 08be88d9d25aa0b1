"""Indexes that keep lists and searches as quick at a million items as at a thousand."""

from sqlalchemy import Index, text

from evgrade.domain.review.causes import ReviewCause
from evgrade.store.grading.states import CURRENT_GRADE, LABELLED
from evgrade.store.tables.base import Base
from evgrade.store.tables.items import Item
from evgrade.store.tables.references import PublicationDetails, StudyAuthors
from evgrade.store.tables.states import ItemState

# A query uses one of these indexes only if it repeats the expression. Line breaks and brackets are
# as PostgreSQL prints them, since Alembic compares the text.
IS_WORDED = "(question IS NOT NULL OR recommendation IS NOT NULL)"
_TEXT = "(((name || ' ') || coalesce(recommendation, '')) || ' ') || coalesce(question, '')"
WORDS = f"search_words(left({_TEXT}, 10000))"
# GIN reads all of a word's entries before it gives the first. So each word is indexed by block of
# ids, as '3@asthma', and a search reads only the blocks that it needs. A collection is a word too.
BLOCK_BITS = 15
BLOCK_WORDS = f"block_words(id, collection_id, {WORDS})"
FIRST_AUTHOR = "search_words(left(author_year, 200))"
# A person's grade that was given after seeing the retraction takes both causes away.
HAS_RETRACTION = (
    f"review_causes && ARRAY['{ReviewCause.RETRACTED_CITATION}', "
    f"'{ReviewCause.WITHDRAWN_SINCE_LABEL}']"
)


def _index(table: type[Base], name: str, *parts: str, **options: object) -> None:
    index = Index(f"{table.__tablename__}_{name}_idx", *map(text, parts), **options)  # type: ignore[arg-type]
    Base.metadata.tables[table.__tablename__].append_constraint(index)


def _gin_index(table: type[Base], name: str, expression: str, where: str | None = None) -> None:
    """Add a GIN index with a short list of pending entries, since every search reads that."""
    short = {"gin_pending_list_limit": 256}
    _index(
        table,
        name,
        expression,
        postgresql_using="gin",
        postgresql_where=where,
        postgresql_with=short,
    )


_BUCKET = ("collection_id", CURRENT_GRADE, "needs_review", LABELLED)
_index(Item, "in_order", "collection_id", "id")
_index(ItemState, "shelf", *_BUCKET, "item_id")
_index(ItemState, "shelf_doubt", *_BUCKET, "(-urgency)", "item_id")
_index(ItemState, "retracted", "item_id", postgresql_where=HAS_RETRACTION)
_gin_index(Item, "words", BLOCK_WORDS, IS_WORDED)
_gin_index(PublicationDetails, "author", FIRST_AUTHOR, "author_year IS NOT NULL")
_gin_index(StudyAuthors, "words", "words")
_gin_index(ItemState, "causes", "review_causes", "needs_review")
