"""Keep an uploaded file in parts."""

from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE upload_parts (
            upload_id bigint REFERENCES uploads ON DELETE CASCADE,
            start bigint,
            content bytea NOT NULL,
            PRIMARY KEY (upload_id, start));
        INSERT INTO upload_parts SELECT id, 0, content FROM uploads;
        ALTER TABLE uploads DROP content"""
    )
