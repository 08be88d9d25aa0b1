"""Name the appraiser behind predictions and models, and store which items are reserved."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("predictions", "models", "evaluations", "decisions"):
        op.execute(f"ALTER TABLE {table} ADD appraiser text NOT NULL DEFAULT '1.1'")
        op.execute(f"ALTER TABLE {table} ALTER appraiser DROP DEFAULT")
    op.execute(
        """ALTER TABLE decisions ADD base text;
        UPDATE decisions SET base = coalesce((
            SELECT base.model FROM named_models named JOIN models m USING (id)
            JOIN named_models base ON base.id = m.base_id WHERE named.model = active), active);
        ALTER TABLE decisions ALTER base SET NOT NULL"""
    )
    # What the newest candidate could have learnt from, and did not, was reserved.
    op.execute(
        """CREATE TABLE reservations (
            item_id bigint PRIMARY KEY REFERENCES items ON DELETE CASCADE,
            reserved boolean NOT NULL);
        WITH newest AS (SELECT * FROM models WHERE origin = 'retrained' ORDER BY id DESC LIMIT 1),
        learnt AS (SELECT unnest(label_ids) AS id FROM newest)
        INSERT INTO reservations
        SELECT item_id, learnt.id IS NULL FROM (
            SELECT DISTINCT ON (item_id) labels.* FROM labels, newest
            WHERE labels.created_at < newest.created_at ORDER BY item_id, labels.id DESC
        ) standing LEFT JOIN learnt USING (id) WHERE grade IS NOT NULL"""
    )
