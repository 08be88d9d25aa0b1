"""Drop the checks and the index that slowed the writing of every item."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.execute("""
ALTER TABLE predictions
    DROP CONSTRAINT predictions_job_id_fkey, DROP CONSTRAINT predictions_item_id_fkey;
ALTER TABLE job_items DROP CONSTRAINT job_items_job_id_fkey;
DROP INDEX items_collection_id_idx;  -- items_in_order_idx begins with the same column
""")
