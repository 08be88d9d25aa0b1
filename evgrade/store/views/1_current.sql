-- Why a person should look. A standing label settles the model's doubts, until its evidence goes.
CREATE OR REPLACE FUNCTION review_causes(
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

CREATE OR REPLACE VIEW named_models AS
SELECT id, CASE WHEN version = 1 AND origin <> 'retrained' THEN name
                ELSE name || '@' || version END AS model
FROM models;

-- Each item with its current prediction and latest label. The look-ups are lateral, so that asking
-- for one item reads one item.
CREATE OR REPLACE VIEW current_items AS
SELECT i.id AS item_id, i.name, i.collection_id, c.name AS collection, i.revision,
    i.question, i.recommendation, i.claimed_grade,
    p.job_id, p.model_id, p.grade AS model_grade, p.p_a, p.p_b, p.p_c, p.reason, p.publications,
    p.withdrawn_at, p.created_at AS graded_at,
    l.grade AS label_grade, l.revision AS label_revision, l.labelled_by, l.why,
    l.created_at AS labelled_at,
    CASE WHEN l.revision = i.revision THEN l.grade END AS human_grade,
    review_causes(p.review_causes, p.grade, i.claimed_grade, p.withdrawn_at, i.revision,
                  l.grade, l.revision, l.created_at) AS review_causes,
    p.appraiser, p.rules_grade, p.drivers, p.doubt
FROM items i
JOIN collections c ON c.id = i.collection_id
LEFT JOIN LATERAL (
    SELECT p.*, j.model_id FROM predictions p JOIN jobs j ON j.id = p.job_id
    WHERE p.item_id = i.id AND p.revision = i.revision AND NOT j.trial
    ORDER BY p.created_at DESC LIMIT 1
) p ON true
LEFT JOIN LATERAL (SELECT * FROM labels WHERE item_id = i.id ORDER BY id DESC LIMIT 1) l ON true;

CREATE OR REPLACE VIEW current_citations AS
SELECT i.item_id, i.name, i.collection_id, i.collection, i.model_grade, i.human_grade,
    e.number::int, e.citation, e.pmid, e.revision AS revision_id, e.status, e.cause, e.warning,
    i.appraiser, e.level,
    CASE WHEN i.rules_grade IS NOT NULL THEN coalesce(e.deciding, false) END AS deciding
FROM current_items i,
    ROWS FROM (json_to_recordset(i.publications)
        AS (citation text, pmid int, revision bigint, status text, cause text, warning text,
            level int, deciding boolean))
    WITH ORDINALITY AS e(citation, pmid, revision, status, cause, warning, level, deciding,
                         number);

-- What labelled items cite where no model has graded them, so that a retraction still reaches them.
CREATE OR REPLACE VIEW ungraded_citations AS
SELECT i.item_id, i.collection_id,
    CASE json_typeof(cited) WHEN 'number' THEN cited::text ELSE cited ->> 1 END::int AS pmid
FROM current_items i JOIN item_revisions r USING (item_id, revision),
    json_array_elements(r.citations) AS cited
WHERE i.item_id IN (SELECT item_id FROM labels) AND i.human_grade IS NOT NULL AND i.job_id IS NULL;
