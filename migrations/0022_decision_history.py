"""Keep how each held decision ended, and let a decision about a study be undone."""

from alembic import op

revision = "0022"
down_revision = "0021"

# The first release's labels said nothing of what was seen, and each replaced all before it.
_LABELS = """
UPDATE labels SET channel = 'file' WHERE channel IS NULL;
UPDATE labels l SET supersedes = ARRAY(
    SELECT id FROM labels WHERE (item_id, fingerprint) = (l.item_id, l.fingerprint) AND id < l.id)
WHERE supersedes IS NULL;
ALTER TABLE labels ALTER channel SET NOT NULL, ALTER supersedes SET NOT NULL
"""

# A held decision saw the corrections that came before it.
_HELD = """
ALTER TABLE blind_decisions ADD latest jsonb, ADD ending text;
UPDATE blind_decisions b SET
    latest = jsonb_build_object('correction', (
        SELECT coalesce(max(id), 0) FROM finding_corrections WHERE created_at <= b.created_at)),
    ending = CASE WHEN closed_at IS NULL THEN NULL
        WHEN second_by IS NOT NULL OR EXISTS (
            SELECT FROM labels l WHERE l.created_at BETWEEN b.created_at AND b.closed_at
                AND (l.item_id, l.labelled_by, l.grade, l.latest_label)
                    = (b.item_id, b.labelled_by, b.grade, b.latest_label)) THEN 'labelled'
        ELSE 'superseded' END;
ALTER TABLE blind_decisions ALTER latest SET NOT NULL
"""


def upgrade() -> None:
    op.execute(_LABELS)
    op.execute(_HELD)
    op.execute("ALTER TABLE study_decisions ADD undone_at timestamptz")
