"""Track which results are out of date, and which job regrades each."""

from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE input_version (
            version int CONSTRAINT input_version_pkey PRIMARY KEY,
            changed_at timestamptz NOT NULL DEFAULT clock_timestamp(), changed_by text);
        INSERT INTO input_version (version) VALUES (0);
        ALTER TABLE jobs ADD input_version int NOT NULL DEFAULT 0;
        ALTER TABLE item_states ADD input_version int, ADD regrade_job_id bigint;
        CREATE INDEX item_states_out_of_date_idx ON item_states (collection_id)
        WHERE 'grade out of date' = ANY(alerts)"""
    )
