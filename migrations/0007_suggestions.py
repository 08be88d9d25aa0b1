"""Index records by the words of their titles, their year, and their links to other records."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute(
        """CREATE INDEX publication_revisions_title_idx ON publication_revisions
            USING gin (to_tsvector('english', left(title, 1000)));
        CREATE INDEX publication_revisions_year_idx ON publication_revisions (year);
        CREATE INDEX publication_revisions_corrections_idx ON publication_revisions
            USING gin (corrections jsonb_path_ops) WHERE corrections <> '[]'"""
    )
