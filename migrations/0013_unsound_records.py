"""Count the replies that leave a record out, and read retractions from stored titles."""

from alembic import op

revision = "0013"
down_revision = "0012"

_MARKED = r"""title ~* '^\W*((retracted|withdrawn)'
        '( (article|paper|publication|manuscript|chapter))?'
        '|(article|paper) (retracted|withdrawn))( ?[]:)\u2014]| [-\u2013] |\.?$)'
        '|[[(](retracted|withdrawn)( article)?[])]\W*$'
    OR title ~ '^\W*((RETRACTED|WITHDRAWN)( ARTICLE)?\.? [A-Z][a-z]'
        '|(REMOVED|TEMPORARY REMOVAL):)'"""


def upgrade() -> None:
    op.execute(
        "ALTER TABLE publications ADD unanswered_at timestamptz, ADD misses int NOT NULL DEFAULT 0"
    )
    op.get_bind().exec_driver_sql(
        f"""WITH marked AS (
            UPDATE publication_revisions SET retracted = true WHERE NOT retracted AND ({_MARKED})
            RETURNING pmid, id)
        UPDATE publications p SET state = 'retracted', withdrawn_at = now() FROM marked
        WHERE (p.pmid, p.revision_id) = (marked.pmid, marked.id) AND p.state = 'present'"""
    )
