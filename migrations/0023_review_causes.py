"""Keep each item's review causes in one column, and say what each piece of news was based on."""

from alembic import op
from sqlalchemy import text

revision = "0023"
down_revision = "0022"

_CAUSES = """CASE WHEN human_grade IS NULL THEN model_causes
    || CASE WHEN claimed_grade <> model_grade THEN ARRAY['claimed grade disputed'] ELSE NULL END
    ELSE NULL END || label_causes || alerts"""
_INDEXES = """SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema()
    AND tablename = 'item_states' AND indexdef LIKE '%needs_review%'"""


def upgrade() -> None:
    op.execute("DROP INDEX item_states_causes_idx")
    indexes = op.get_bind().execute(text(_INDEXES)).scalars().all()  # they go with the column
    op.execute(
        f"""ALTER TABLE item_states DROP needs_review,
            ADD review_causes text[] NOT NULL GENERATED ALWAYS AS ({_CAUSES}) STORED,
            ADD needs_review boolean NOT NULL GENERATED ALWAYS AS (({_CAUSES}) <> '{{}}') STORED;
        CREATE INDEX item_states_causes_idx ON item_states USING gin (review_causes)
        WITH (gin_pending_list_limit = 256) WHERE needs_review"""
    )
    for index in indexes:
        op.execute(index)
    # News that was found before the last promotion may be an earlier model's.
    op.execute(
        """ALTER TABLE news ADD model_id bigint, ADD input_version int;
        UPDATE news SET model_id = active.model_id
        FROM (SELECT * FROM activations ORDER BY id DESC LIMIT 1) active
        WHERE active.created_at < found_at"""
    )
