CREATE OR REPLACE VIEW reporting.item_publications AS
SELECT c.collection, c.name AS item_id, c.number AS citation_number, c.citation, c.pmid,
    c.status, c.cause, c.warning, r.title, r.journal, r.year, r.doi,
    a.design, c.level, a.sample_size, a.study_count, a.follow_up_months,
    a.outcome_type, a.question_type, a.direction,
    a.blinding, a.concealment, a.intention_to_treat, a.attrition, c.appraiser,
    d.author_year, 'https://pubmed.ncbi.nlm.nih.gov/' || c.pmid || '/' AS url,
    c.deciding, ARRAY(SELECT jsonb_object_keys(fix.in_force)) AS corrected_findings, c.reader,
    jsonb_path_query_array(c.out_of_date, '$[*] ? (@.pmid == $pmid)',
                           jsonb_build_object('pmid', c.pmid)) AS out_of_date,
    c.stance, c.quote
FROM current_citations c
LEFT JOIN publication_revisions r ON r.id = c.revision_id
LEFT JOIN publication_details d ON d.pmid = c.pmid
LEFT JOIN findings stored
    ON (stored.revision_id, stored.reader, stored.version) = (c.revision_id, c.reader, c.appraiser)
LEFT JOIN finding_corrections fix ON fix.id = c.correction_id
LEFT JOIN LATERAL jsonb_to_record(stored.appraisal || coalesce(fix.in_force, '{}')) AS a(
    design text, sample_size bigint, study_count bigint,
    follow_up_months double precision, outcome_type text, question_type text, direction text,
    blinding text, concealment text, intention_to_treat text, attrition text) ON true;
COMMENT ON VIEW reporting.item_publications IS
    'One row per citation of an item''s current prediction, with the findings that it saw.';
COMMENT ON COLUMN reporting.item_publications.level IS 'SORT level of evidence; 1 is the best';
COMMENT ON COLUMN reporting.item_publications.corrected_findings IS
    'The names of the findings that are a person''s';

CREATE OR REPLACE VIEW reporting.sentences AS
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
JOIN sentences t ON t.revision_id = p.revision_id AND NOT EXISTS (
    SELECT FROM sentences later WHERE later.revision_id = t.revision_id AND later.tagger > t.tagger),
    jsonb_array_elements(t.tagged) WITH ORDINALITY AS s(value, number);
COMMENT ON VIEW reporting.sentences IS
    'One row per sentence of a record''s current abstract, once it has been graded or shown.';

CREATE OR REPLACE VIEW reporting.retracted_citations AS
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
