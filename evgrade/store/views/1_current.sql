-- Today's label as it bears on one job's result. It counts if it is for the citations of that job,
-- and an earlier result is not flagged for a withdrawal that came after it.
CREATE OR REPLACE FUNCTION label_on_result(
    item bigint, its_revision int, job bigint, its_withdrawal timestamptz
) RETURNS TABLE (grade text, labelled_by text, why text, causes text[])
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN counts THEN l.grade END, CASE WHEN counts THEN l.labelled_by END,
        CASE WHEN counts THEN l.why END,
        CASE WHEN counts THEN ARRAY(
                 SELECT cause FROM unnest(s.label_causes) AS cause
                 WHERE cause <> 'citations changed since the label'
                     AND (cause <> 'citation retracted or deleted since the label'
                          OR s.job_id = job OR its_withdrawal IS NOT NULL))
             WHEN l.grade IS NOT NULL AND l.revision < its_revision
             THEN ARRAY['citations changed since the label'] END
        || CASE WHEN s.job_id = job THEN s.alerts END
    FROM item_states s
    LEFT JOIN LATERAL (
        SELECT *, grade IS NOT NULL AND fingerprint = (
            SELECT fingerprint FROM item_revisions WHERE item_id = item AND revision = its_revision
        ) AS counts FROM labels WHERE id = s.label_id LIMIT 1) l ON true
    WHERE s.item_id = item AND (s.label_id IS NOT NULL OR s.alerts <> '{}') LIMIT 1
$$;

CREATE OR REPLACE VIEW named_models AS
SELECT id, CASE WHEN version = 1 AND origin <> 'retrained' THEN name
                ELSE name || '@' || version END AS model
FROM models;

-- Each item with its current prediction and the label that it shows.
CREATE OR REPLACE VIEW current_items AS
SELECT i.id AS item_id, i.name, i.collection_id, c.name AS collection, i.revision,
    i.question, i.recommendation, i.claimed_grade,
    s.job_id, j.model_id, s.model_grade, p.p_a, p.p_b, p.p_c,
    reason_of(p.reason_phrases, p.whole_reason) AS reason,
    (SELECT json_agg(e) FROM outcomes_of(cited_pmids, cited_contents, cited_marks, cited_details) e)
        AS publications,
    p.withdrawn_at, s.graded_at,
    l.grade AS label_grade, l.revision AS label_revision, l.labelled_by, l.why,
    l.created_at AS labelled_at, s.human_grade,
    coalesce(s.review_causes, '{}') AS review_causes,
    p.appraiser, p.rules_grade,
    driver_pairs(p.driver_phrases, p.driver_effects, p.whole_drivers) AS drivers,
    p.doubt, s.position, i.wording, j.reader,
    CASE WHEN 'grade out of date' = ANY(s.alerts) THEN out_of_date(s.job_id, s.position)
         ELSE '[]' END AS out_of_date, i.claimed_rating,
    k.support, k.reason AS support_reason, k.studies AS stances, s.grade_range,
    p.cited_pmids, p.cited_contents, p.cited_marks, p.cited_details
FROM items i
JOIN collections c ON c.id = i.collection_id
LEFT JOIN item_states s ON s.item_id = i.id
LEFT JOIN predictions p ON (p.job_id, p.position) = (s.job_id, s.position)
LEFT JOIN claim_checks k ON (k.job_id, k.position, k.wording) = (s.job_id, s.position, i.wording)
LEFT JOIN jobs j ON j.id = s.job_id
LEFT JOIN labels l ON l.id = s.label_id;
DROP FUNCTION IF EXISTS review_causes, causes_for_review;

CREATE OR REPLACE VIEW current_citations AS
SELECT i.item_id, i.name, i.collection_id, i.collection, i.model_grade, i.human_grade,
    e.number, e.citation, e.pmid, e.revision AS revision_id, e.status, e.cause, e.warning,
    i.appraiser, e.level,
    CASE WHEN i.rules_grade IS NOT NULL THEN e.deciding END AS deciding,
    e.correction AS correction_id, i.reader, i.out_of_date,
    CASE WHEN e.status = 'used' THEN i.stances -> e.pmid::text ->> 0 END AS stance,
    CASE WHEN e.status = 'used' THEN i.stances -> e.pmid::text ->> 2 END AS quote
FROM current_items i, outcomes_of(cited_pmids, cited_contents, cited_marks, cited_details) e;

-- What labelled items cite where no model has graded them, so that a retraction still reaches them.
CREATE OR REPLACE VIEW ungraded_citations AS
SELECT s.item_id, s.collection_id, unnest(cited_pmids(r.pmids, r.dois)) AS pmid
FROM item_states s JOIN item_revisions r USING (item_id, revision)
WHERE s.label_id IS NOT NULL AND s.human_grade IS NOT NULL AND s.job_id IS NULL;
