"""A local mirror of NLM's files."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute(
        """
        ALTER TABLE publications ADD mirror_file int, ADD backlog boolean NOT NULL DEFAULT false;
        CREATE TABLE mirror (
            id int PRIMARY KEY CONSTRAINT mirror_id_check CHECK (id = 1),
            folder text NOT NULL,
            keep text NOT NULL CONSTRAINT mirror_keep_check CHECK (keep IN ('all', 'cited')),
            start int,
            synced_at timestamptz,
            problem text,
            waiting int NOT NULL DEFAULT 0);
        CREATE TABLE mirror_files (
            file int PRIMARY KEY,
            name text NOT NULL,
            kept_all boolean NOT NULL,
            applied_at timestamptz NOT NULL DEFAULT clock_timestamp(),
            new int NOT NULL,
            updated int NOT NULL,
            unchanged int NOT NULL,
            deleted int NOT NULL,
            unreadable int NOT NULL)"""
    )
