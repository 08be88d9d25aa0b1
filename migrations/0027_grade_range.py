"""Store the range of grades that each prediction's evidence can bear, and dispute only above it."""

from alembic import op
from sqlalchemy import text

revision = "0027"
down_revision = "0026"

# Earlier predictions get the range that their own probabilities give at the default cut-off.
_RANGES = """UPDATE predictions SET grade_range = (
    SELECT string_agg(letter, '' ORDER BY letter) FROM unnest(ARRAY['A', 'B', 'C']) AS letter
    WHERE letter BETWEEN
        least(grade, rules_grade, CASE WHEN p_a >= 0.2 AND rules_grade IS DISTINCT FROM 'C' THEN 'A'
                                       WHEN p_a + p_b >= 0.2 THEN 'B' END)
        AND greatest(grade, rules_grade, CASE WHEN p_c >= 0.2 THEN 'C'
                                              WHEN p_c + p_b >= 0.2 THEN 'B' END))
    WHERE grade IS NOT NULL"""
_CAUSES = """CASE WHEN human_grade IS NULL THEN model_causes
    || CASE WHEN claimed_grade < left(grade_range, 1) THEN ARRAY['claimed grade disputed']
       ELSE NULL END
    ELSE NULL END || label_causes || alerts"""
_INDEXES = """SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema()
    AND tablename = 'item_states' AND indexdef LIKE '%needs_review%'"""


def upgrade() -> None:
    op.execute("ALTER TABLE predictions ADD grade_range text")
    op.execute(_RANGES)
    indexes = op.get_bind().execute(text(_INDEXES)).scalars().all()  # they go with the column
    # No released view reads these two columns, and ours are made anew after every upgrade.
    op.execute(
        f"""ALTER TABLE item_states ADD grade_range text, DISABLE TRIGGER USER;
        UPDATE item_states s SET grade_range = p.grade_range FROM predictions p
        WHERE (p.job_id, p.position) = (s.job_id, s.position);
        ALTER TABLE item_states ENABLE TRIGGER USER,
            DROP needs_review, DROP review_causes CASCADE,
            ADD review_causes text[] NOT NULL GENERATED ALWAYS AS ({_CAUSES}) STORED,
            ADD needs_review boolean NOT NULL GENERATED ALWAYS AS (({_CAUSES}) <> '{{}}') STORED;
        DELETE FROM tallies;
        INSERT INTO tallies (collection_id, month, grade, needs_review, items)
        SELECT collection_id, date_trunc('month', graded_at AT TIME ZONE 'UTC')::date,
            coalesce(human_grade, model_grade), needs_review, count(*)
        FROM item_states GROUP BY 1, 2, 3, 4"""
    )
    for index in indexes:
        op.execute(index)
