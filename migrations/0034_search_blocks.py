"""Index items' words by block, all authors and retractions; defer a request of no collection."""

from alembic import op

revision = "0034"
down_revision = "0033"

_SQL = """
-- Each word, and the collection, after the number of the item's block: '3@asthma' '3@#12'.
CREATE FUNCTION block_words(item_id bigint, collection_id bigint, words tsvector) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN replace(
    ' ' || strip(words)::text || ' ''#' || collection_id::text || '''',
    ' ''', ' ''' || (item_id >> 15)::text || '@')::tsvector;

DROP INDEX items_words_idx;
CREATE INDEX items_words_idx ON items USING gin (block_words(id, collection_id, search_words(left(
    name || ' ' || coalesce(recommendation, '') || ' ' || coalesce(question, ''), 10000))))
WITH (gin_pending_list_limit = 256) WHERE question IS NOT NULL OR recommendation IS NOT NULL;

CREATE TABLE study_authors (pmid int PRIMARY KEY, words tsvector NOT NULL);
CREATE INDEX study_authors_words_idx ON study_authors USING gin (words)
WITH (gin_pending_list_limit = 256);

CREATE INDEX item_states_retracted_idx ON item_states (item_id)
WHERE review_causes && ARRAY['retracted citation', 'citation retracted or deleted since the label'];

ALTER TABLE deferred_requests ALTER collection_id DROP NOT NULL
"""


def upgrade() -> None:
    op.execute(_SQL)
