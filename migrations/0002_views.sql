-- Why a person should look. A standing label settles the model's doubts, until its evidence goes.
CREATE FUNCTION review_causes(
    model_causes text[], model_grade text, claimed_grade text, withdrawn_at timestamptz,
    revision int, label_grade text, label_revision int, labelled_at timestamptz
) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN label_grade IS NOT NULL AND label_revision = revision THEN
        CASE WHEN withdrawn_at > labelled_at
             THEN ARRAY['citation retracted or deleted since the label'] ELSE '{}' END
    ELSE coalesce(model_causes, '{}')
        || CASE WHEN claimed_grade <> model_grade
                THEN ARRAY['claimed grade disputed'] ELSE '{}' END
        || CASE WHEN label_grade IS NOT NULL AND label_revision < revision
                THEN ARRAY['citations changed since the label'] ELSE '{}' END
END;

CREATE VIEW named_models AS
SELECT id, CASE WHEN version = 1 AND origin <> 'retrained' THEN name
                ELSE name || '@' || version END AS model
FROM models;

-- Each item with its current prediction and latest label. The look-ups are lateral, so that asking
-- for one item reads one item.
CREATE VIEW current_items AS
SELECT i.id AS item_id, i.name, i.collection_id, c.name AS collection, i.revision,
    i.question, i.recommendation, i.claimed_grade,
    p.job_id, p.model_id, p.grade AS model_grade, p.p_a, p.p_b, p.p_c, p.reason, p.publications,
    p.withdrawn_at, p.created_at AS graded_at,
    l.grade AS label_grade, l.revision AS label_revision, l.labelled_by, l.why,
    l.created_at AS labelled_at,
    CASE WHEN l.revision = i.revision THEN l.grade END AS human_grade,
    review_causes(p.review_causes, p.grade, i.claimed_grade, p.withdrawn_at, i.revision,
                  l.grade, l.revision, l.created_at) AS review_causes
FROM items i
JOIN collections c ON c.id = i.collection_id
LEFT JOIN LATERAL (
    SELECT p.*, j.model_id FROM predictions p JOIN jobs j ON j.id = p.job_id
    WHERE p.item_id = i.id AND p.revision = i.revision AND NOT j.trial
    ORDER BY p.created_at DESC LIMIT 1
) p ON true
LEFT JOIN LATERAL (SELECT * FROM labels WHERE item_id = i.id ORDER BY id DESC LIMIT 1) l ON true;

CREATE VIEW current_citations AS
SELECT i.item_id, i.name, i.collection_id, i.collection, i.model_grade, i.human_grade,
    e.number::int, e.citation, e.pmid, e.revision AS revision_id, e.status, e.cause, e.warning
FROM current_items i,
    ROWS FROM (json_to_recordset(i.publications)
        AS (citation text, pmid int, revision bigint, status text, cause text, warning text))
    WITH ORDINALITY AS e(citation, pmid, revision, status, cause, warning, number);

-- What labelled items cite where no model has graded them, so that a retraction still reaches them.
CREATE VIEW ungraded_citations AS
SELECT i.item_id, i.collection_id,
    CASE json_typeof(cited) WHEN 'number' THEN cited::text ELSE cited ->> 1 END::int AS pmid
FROM current_items i JOIN item_revisions r USING (item_id, revision),
    json_array_elements(r.citations) AS cited
WHERE i.item_id IN (SELECT item_id FROM labels) AND i.human_grade IS NOT NULL AND i.job_id IS NULL;

CREATE VIEW latest_analyses AS
SELECT * FROM analyses a WHERE NOT EXISTS (
    SELECT FROM analyses later
    WHERE later.revision_id = a.revision_id AND later.created_at > a.created_at);

CREATE SCHEMA reporting;
COMMENT ON SCHEMA reporting IS 'Views for analysts. Later releases only add columns and views.';

CREATE VIEW reporting.current_grades AS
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
    label_grade IS NOT NULL AND label_revision <> revision AS label_is_stale
FROM current_items i LEFT JOIN named_models m ON m.id = i.model_id;
COMMENT ON VIEW reporting.current_grades IS
    'One row per item: its newest result from a model that was active, and its standing label.';
COMMENT ON COLUMN reporting.current_grades.status IS
    'graded, ungradable, failed, or pending (no active model has yet graded these citations)';
COMMENT ON COLUMN reporting.current_grades.grade IS 'human_grade if there is one, else model_grade';
COMMENT ON COLUMN reporting.current_grades.claimed_grade IS 'The grade in the submitted file';
COMMENT ON COLUMN reporting.current_grades.label_is_stale IS
    'A person graded an earlier set of citations; that grade no longer counts';

CREATE VIEW reporting.grade_history AS
SELECT c.name AS collection, i.name AS item_id, p.revision, p.job_id, m.model, j.trial,
    CASE WHEN p.grade IS NULL THEN 'ungradable' ELSE 'graded' END AS status,
    p.grade AS model_grade, p.p_a AS probability_a, p.p_b AS probability_b, p.p_c AS probability_c,
    p.reason, p.created_at AS graded_at
FROM predictions p
JOIN items i ON i.id = p.item_id
JOIN collections c ON c.id = i.collection_id
JOIN jobs j ON j.id = p.job_id
JOIN named_models m ON m.id = j.model_id;
COMMENT ON VIEW reporting.grade_history IS 'One row per prediction, trials of other models included.';
COMMENT ON COLUMN reporting.grade_history.trial IS 'Its model was not the active one';

CREATE VIEW reporting.grade_changes AS
SELECT collection, item_id, graded_at AS changed_at, job_id, previous_grade, model_grade,
    previous_model, model,
    CASE WHEN revision <> previous_revision THEN 'citations changed'
         WHEN model <> previous_model THEN 'model changed'
         ELSE 'records changed' END AS cause,
    reason
FROM (
    SELECT *, lag(model_grade) OVER earlier AS previous_grade,
        lag(model) OVER earlier AS previous_model, lag(revision) OVER earlier AS previous_revision
    FROM reporting.grade_history WHERE NOT trial
    WINDOW earlier AS (PARTITION BY collection, item_id ORDER BY graded_at)
) history
WHERE previous_model IS NOT NULL AND model_grade IS DISTINCT FROM previous_grade;
COMMENT ON VIEW reporting.grade_changes IS
    'One row per prediction that differs from its item''s previous one. A null grade is ungradable.';

CREATE VIEW reporting.label_history AS
SELECT c.name AS collection, i.name AS item_id, l.revision, l.grade AS human_grade,
    l.labelled_by, l.why, l.created_at AS labelled_at
FROM labels l JOIN items i ON i.id = l.item_id JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.label_history IS
    'One row per label or withdrawal. A withdrawal has a null human_grade.';

CREATE VIEW reporting.item_publications AS
SELECT c.collection, c.name AS item_id, c.number AS citation_number, c.citation, c.pmid,
    c.status, c.cause, c.warning, r.title, r.journal, r.year, r.doi,
    a.design, a.level, a.sample_size, a.study_count, a.follow_up_months,
    a.outcome_type, a.question_type, a.direction,
    a.blinding, a.concealment, a.intention_to_treat, a.attrition
FROM current_citations c
LEFT JOIN publication_revisions r ON r.id = c.revision_id
LEFT JOIN latest_analyses stored ON stored.revision_id = c.revision_id
LEFT JOIN LATERAL jsonb_to_record(stored.appraisal) AS a(
    design text, level int, sample_size bigint, study_count bigint,
    follow_up_months double precision, outcome_type text, question_type text, direction text,
    blinding text, concealment text, intention_to_treat text, attrition text) ON true;
COMMENT ON VIEW reporting.item_publications IS
    'One row per citation of an item''s current prediction, with the record that it read.';
COMMENT ON COLUMN reporting.item_publications.level IS 'SORT level of evidence; 1 is the best';

CREATE VIEW reporting.sentences AS
SELECT p.pmid, s.number::int AS sentence_number,
    nullif(r.sections -> (s.value ->> 1)::int ->> 0, '') AS heading, s.value ->> 0 AS text,
    ARRAY(SELECT jsonb_array_elements_text(s.value -> 2)) AS labels,
    (s.value -> 3 -> 0)::double precision AS probability_background,
    (s.value -> 3 -> 1)::double precision AS probability_population,
    (s.value -> 3 -> 2)::double precision AS probability_intervention,
    (s.value -> 3 -> 3)::double precision AS probability_outcome,
    (s.value -> 3 -> 4)::double precision AS probability_study_design,
    (s.value -> 3 -> 5)::double precision AS probability_other
FROM publications p
JOIN publication_revisions r ON r.id = p.revision_id
JOIN latest_analyses a ON a.revision_id = p.revision_id,
    jsonb_array_elements(a.sentences) WITH ORDINALITY AS s(value, number);
COMMENT ON VIEW reporting.sentences IS
    'One row per sentence of a record''s current abstract, once it has been graded or shown.';

CREATE VIEW reporting.grade_mix AS
SELECT collection, date_trunc('month', graded_at AT TIME ZONE 'UTC')::date AS month,
    coalesce(human_grade, model_grade) AS grade, count(*) AS items
FROM current_items WHERE job_id IS NOT NULL GROUP BY 1, 2, 3;
COMMENT ON VIEW reporting.grade_mix IS
    'One row per collection, month of grading (UTC) and current grade. A null grade is ungradable.';

CREATE VIEW reporting.model_vs_human AS
SELECT i.collection, i.name AS item_id, m.model, i.model_grade, i.human_grade,
    i.model_grade = i.human_grade AS agree, greatest(i.p_a, i.p_b, i.p_c) AS confidence,
    i.labelled_by, i.why, i.labelled_at
FROM current_items i JOIN named_models m ON m.id = i.model_id
WHERE i.item_id IN (SELECT item_id FROM labels)
    AND i.human_grade IS NOT NULL AND i.model_grade IS NOT NULL;
COMMENT ON VIEW reporting.model_vs_human IS
    'One row per item with both a standing label and a current model grade. People label the '
    'doubtful items and models learn from labels, so agreement here is not accuracy.';

CREATE VIEW reporting.model_metrics AS
SELECT n.model, m.recipe, m.recipe_version, m.origin,
    coalesce(m.id = (SELECT model_id FROM activations ORDER BY id DESC LIMIT 1), false) AS active,
    m.trained_on, m.created_at, f.protocol, f.items AS measured_on, f.accuracy, f.accuracy_low,
    f.accuracy_high, f.always_b, f.macro_f1, f.kappa, f.ece
FROM models m JOIN named_models n USING (id)
LEFT JOIN LATERAL jsonb_to_record(m.metrics) AS f(
    protocol text, items int, accuracy double precision, accuracy_low double precision,
    accuracy_high double precision, always_b double precision, macro_f1 double precision,
    kappa double precision, ece double precision) ON true;
COMMENT ON VIEW reporting.model_metrics IS
    'One row per stored model, with its accuracy on held-out labels where that was measured.';

CREATE VIEW reporting.evaluations AS
SELECT e.id AS evaluation_id, r.key AS recipe, e.created_at, f.*
FROM evaluations e, jsonb_each(e.result -> 'recipes') r, jsonb_to_record(r.value) AS f(
    protocol text, items int, accuracy double precision, accuracy_low double precision,
    accuracy_high double precision, always_b double precision, macro_f1 double precision,
    kappa double precision, ece double precision);
COMMENT ON VIEW reporting.evaluations IS 'One row per recipe in each run of evgrade evaluate.';

CREATE VIEW reporting.retraining_decisions AS
SELECT d.id AS decision_id, d.created_at AS decided_at, d.active AS active_model,
    d.candidate, d.promoted, d.reason, f.*
FROM decisions d, jsonb_to_record(d.figures) AS f(
    items int, groups int, candidate_accuracy double precision, active_accuracy double precision,
    commonest_grade_accuracy double precision, p_value double precision,
    chance_p_value double precision);
COMMENT ON VIEW reporting.retraining_decisions IS
    'One row per retraining, with the comparison on reserved labels that decided it.';

CREATE VIEW reporting.nightly_runs AS
SELECT night, status, attempts, summary, started_at, finished_at FROM nightly_runs;
COMMENT ON VIEW reporting.nightly_runs IS 'One row per night on which the schedule ran.';

CREATE VIEW reporting.jobs AS
SELECT j.id AS job_id, c.name AS collection, m.model, j.trial,
    CASE WHEN j.finished_at IS NOT NULL THEN CASE WHEN j.failed > 0 THEN 'failed' ELSE 'done' END
         WHEN j.cancelled_at IS NOT NULL THEN 'cancelled'
         WHEN j.foreground THEN CASE WHEN EXISTS (
             -- The command that runs a foreground job holds this lock.
             SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
             WHERE l.locktype = 'advisory' AND l.classid = 1702232069
                 AND l.objid::bigint = j.id AND d.datname = current_database()
         ) THEN 'running' ELSE 'interrupted' END
         WHEN j.graded + j.ungradable + j.failed > 0
             OR EXISTS (SELECT FROM chunks WHERE job_id = j.id AND lease IS NOT NULL) THEN 'running'
         ELSE 'queued' END AS status,
    j.total, j.graded, j.ungradable, j.failed,
    j.total - j.graded - j.ungradable - j.failed AS pending, j.created_at, j.finished_at
FROM jobs j JOIN collections c ON c.id = j.collection_id JOIN named_models m ON m.id = j.model_id;
COMMENT ON VIEW reporting.jobs IS 'One row per job. graded + ungradable + failed + pending = total.';
COMMENT ON COLUMN reporting.jobs.status IS
    'queued, running, done, failed (finished, with failed items), cancelled or interrupted';

CREATE VIEW reporting.failures AS
SELECT f.job_id, c.name AS collection, i.name AS item_id, f.error, f.created_at AS failed_at
FROM failures f JOIN items i ON i.id = f.item_id JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.failures IS 'One row per item that a job set aside and has not retried.';

CREATE VIEW reporting.retracted_citations AS
SELECT c.collection, c.name AS item_id, c.pmid, r.title, p.withdrawn_at AS noticed_at,
    bool_or(c.status = 'used') AS still_counted,
    coalesce(c.human_grade, c.model_grade) AS grade, c.model_grade, c.human_grade
FROM current_citations c
JOIN publications p ON p.pmid = c.pmid AND p.state = 'retracted'
JOIN publication_revisions r ON r.id = p.revision_id
GROUP BY c.collection, c.name, c.pmid, r.title, p.withdrawn_at, c.model_grade, c.human_grade;
COMMENT ON VIEW reporting.retracted_citations IS
    'One row per graded item and retracted record that it cites.';
COMMENT ON COLUMN reporting.retracted_citations.still_counted IS
    'The current grade was made before the retraction was known';
