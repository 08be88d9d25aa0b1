"""Index items for lists and searches."""

from alembic import op

revision = "0008"
down_revision = "0007"

_SHELF = """collection_id,
    coalesce(human_grade, model_grade, CASE WHEN job_id IS NULL THEN '' ELSE 'ungradable' END),
    needs_review, (human_grade IS NOT NULL)"""

_INDEXES = f"""
CREATE INDEX items_in_order_idx ON items (collection_id, id);
CREATE INDEX item_states_shelf_idx ON item_states ({_SHELF}, item_id);
CREATE INDEX item_states_shelf_doubt_idx ON item_states ({_SHELF}, (-urgency), item_id);
CREATE INDEX items_words_idx ON items USING gin ((
    to_tsvector('english', left(
        name || ' ' || coalesce(recommendation, '') || ' ' || coalesce(question, ''), 10000))
    || array_to_tsvector(ARRAY['#' || CAST(collection_id AS text)])))
WITH (gin_pending_list_limit = 256) WHERE question IS NOT NULL OR recommendation IS NOT NULL;
CREATE INDEX item_states_causes_idx ON item_states USING gin ((
    label_causes || alerts || CASE WHEN human_grade IS NULL THEN model_causes
    || CASE WHEN claimed_grade <> model_grade THEN ARRAY['claimed grade disputed'] END END))
WITH (gin_pending_list_limit = 256) WHERE needs_review
"""


def upgrade() -> None:
    op.execute(_INDEXES)
