"""Find the withdrawn records without reading all of PubMed."""

from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.execute(
        """CREATE INDEX publications_withdrawn_idx ON publications (pmid)
        WHERE withdrawn_at IS NOT NULL"""
    )
