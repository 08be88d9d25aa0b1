CREATE OR REPLACE FUNCTION drivers_of(stored json) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(jsonb_agg(jsonb_build_object('text', pair -> 0, 'effect', pair -> 1)), '[]')
        FROM json_array_elements(stored) AS pair);

CREATE OR REPLACE VIEW reporting.current_grades AS
SELECT collection, name AS item_id, revision, question, recommendation,
    CASE WHEN model_grade IS NOT NULL THEN 'graded'
         WHEN job_id IS NOT NULL THEN 'ungradable'
         WHEN EXISTS (SELECT FROM failures f JOIN jobs j ON j.id = f.job_id AND NOT j.trial
                      WHERE f.item_id = i.item_id AND f.revision = i.revision) THEN 'failed'
         ELSE 'pending' END AS status,
    coalesce(human_grade, model_grade) AS grade, model_grade, human_grade, claimed_grade,
    p_a AS probability_a, p_b AS probability_b, p_c AS probability_c,
    m.model, job_id, graded_at, reason,
    cardinality(review_causes) > 0 AS needs_review, review_causes,
    label_grade IS NOT NULL AND human_grade IS NULL AS label_is_stale, appraiser,
    rules_grade, drivers_of(drivers) AS drivers, doubt,
    CASE WHEN human_grade IS NOT NULL THEN labelled_by END AS labelled_by,
    CASE WHEN human_grade IS NOT NULL THEN why END AS why, reader, out_of_date, claimed_rating,
    support, support_reason, string_to_array(grade_range, NULL) AS grade_range
FROM current_items i LEFT JOIN named_models m ON m.id = i.model_id;
COMMENT ON VIEW reporting.current_grades IS
    'One row per item: the result of its latest job that was no trial, and its standing label.';
COMMENT ON COLUMN reporting.current_grades.status IS
    'graded, ungradable, failed, or pending (no active model has yet graded these citations)';
COMMENT ON COLUMN reporting.current_grades.grade IS 'human_grade if there is one, else model_grade';
COMMENT ON COLUMN reporting.current_grades.claimed_grade IS 'The grade in the submitted file';
COMMENT ON COLUMN reporting.current_grades.claimed_rating IS
    'The level of evidence in the submitted file, on another scale than SORT';
COMMENT ON COLUMN reporting.current_grades.grade_range IS
    'The letters that the evidence can bear, best first. A claimed grade above them is disputed';
COMMENT ON COLUMN reporting.current_grades.out_of_date IS
    'Each cited PMID whose status or findings have changed since, with the cause. Empty if current';
COMMENT ON COLUMN reporting.current_grades.support IS
    'supported, not_shown, contradicted or unsure. Null without a recommendation, or until checked';
COMMENT ON COLUMN reporting.current_grades.label_is_stale IS
    'A person graded an earlier set of citations; that grade no longer counts';

CREATE OR REPLACE VIEW reporting.grade_history AS
SELECT c.name AS collection, i.name AS item_id, p.revision, p.job_id, m.model, j.trial,
    CASE WHEN p.grade IS NULL THEN 'ungradable' ELSE 'graded' END AS status,
    p.grade AS model_grade, p.p_a AS probability_a, p.p_b AS probability_b, p.p_c AS probability_c,
    reason_of(p.reason_phrases, p.whole_reason) AS reason,
    p.created_at AS graded_at, p.appraiser, p.rules_grade,
    drivers_of(driver_pairs(p.driver_phrases, p.driver_effects, p.whole_drivers)) AS drivers,
    corrections_used(p.cited_details) AS correction_ids, j.reader,
    out_of_date(p.job_id, p.position), k.support, k.reason AS support_reason, k.checker,
    exclusions_used(p.cited_details) AS excluded_pmids,
    string_to_array(p.grade_range, NULL) AS grade_range
FROM predictions p
LEFT JOIN claim_checks k USING (job_id, position)
JOIN items i ON i.id = p.item_id
JOIN collections c ON c.id = i.collection_id
JOIN jobs j ON j.id = p.job_id
JOIN named_models m ON m.id = j.model_id;
COMMENT ON VIEW reporting.grade_history IS 'One row per prediction, trials of other models included.';
COMMENT ON COLUMN reporting.grade_history.trial IS 'Its model was not the active one';

CREATE OR REPLACE VIEW reporting.grade_changes AS
SELECT collection, item_id, graded_at AS changed_at, job_id, previous_grade, model_grade,
    previous_model, model,
    change_cause(revision <> previous_revision, excluded_pmids <> previous_exclusions,
        model <> previous_model, correction_ids <> previous_corrections,
        (reader, appraiser) <> (previous_reader, previous_appraiser)) AS cause,
    reason
FROM (
    SELECT *, lag(model_grade) OVER earlier AS previous_grade,
        lag(model) OVER earlier AS previous_model, lag(revision) OVER earlier AS previous_revision,
        lag(reader) OVER earlier AS previous_reader,
        lag(appraiser) OVER earlier AS previous_appraiser,
        lag(excluded_pmids) OVER earlier AS previous_exclusions,
        lag(correction_ids) OVER earlier AS previous_corrections
    FROM reporting.grade_history WHERE NOT trial
    WINDOW earlier AS (PARTITION BY collection, item_id ORDER BY job_id)
) history
WHERE previous_model IS NOT NULL AND model_grade IS DISTINCT FROM previous_grade;
COMMENT ON VIEW reporting.grade_changes IS
    'One row per prediction that differs from its item''s previous one. A null grade is ungradable.';

CREATE OR REPLACE VIEW reporting.grade_mix AS
SELECT c.name AS collection, month, grade, sum(t.items)::bigint AS items
FROM tallies t JOIN collections c ON c.id = t.collection_id
WHERE month IS NOT NULL GROUP BY 1, 2, 3 HAVING sum(t.items) > 0;
COMMENT ON VIEW reporting.grade_mix IS
    'One row per collection, month of grading (UTC) and current grade. A null grade is ungradable.';
