CREATE OR REPLACE VIEW reporting.current_ratings AS
SELECT i.collection, i.name AS item_id, i.recommendation, r.scale, r.value, r.range, r.claimed,
    r.reason, r.domains::jsonb, r.stated_by, r.profile ->> 'outcome' AS outcome,
    r.profile ->> 'statement' AS statement, i.job_id, i.out_of_date
FROM current_items i JOIN ratings r USING (job_id, position);
COMMENT ON VIEW reporting.current_ratings IS
    'One row per graded item of a collection whose scale is not SORT.';
COMMENT ON COLUMN reporting.current_ratings.value IS 'Null if it could not be checked';
COMMENT ON COLUMN reporting.current_ratings.range IS
    'The values that the evidence can bear, best first';
COMMENT ON COLUMN reporting.current_ratings.stated_by IS
    'The PMID of the review whose own GRADE certainty leads';

CREATE OR REPLACE VIEW reporting.certainty_judgements AS
SELECT c.name AS collection, i.name AS item_id, j.domain, j.judgement, j.decided_by, j.why,
    j.created_at AS decided_at, j.undone_at
FROM certainty_judgements j JOIN items i ON i.id = j.item_id
JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.certainty_judgements IS
    'One row per judgement of a GRADE domain. A withdrawal has a null judgement.';
