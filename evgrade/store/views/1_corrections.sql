-- New tags alone do not call for another look.
CREATE OR REPLACE VIEW correction_entries AS
SELECT f.id, f.pmid, f.name, f.value, f.withdraws, f.found, f.corrected_by, f.why, f.created_at,
    (seen.title, seen.sections) <> (today.title, today.sections) AS text_changed, f.in_force,
    NOT f.withdraws AND NOT EXISTS (
        SELECT FROM finding_corrections later
        WHERE (later.pmid, later.name) = (f.pmid, f.name) AND later.id > f.id) AS stands
FROM finding_corrections f
JOIN publication_revisions seen ON seen.id = f.content_id
JOIN publications p ON p.pmid = f.pmid
JOIN publication_revisions today ON today.id = p.revision_id;

-- A citation with a correction always has its details.
CREATE OR REPLACE FUNCTION corrections_used(publications json) RETURNS bigint[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT DISTINCT correction FROM json_to_recordset(publications) AS e(correction bigint)
             WHERE correction IS NOT NULL ORDER BY 1);

CREATE OR REPLACE VIEW reporting.corrections AS
SELECT pmid, name AS finding, value #>> '{}' AS value, found #>> '{}' AS appraiser_value,
    withdraws, corrected_by, why, created_at AS corrected_at, stands,
    stands AND text_changed AS needs_another_look, id AS correction_id
FROM correction_entries;
COMMENT ON VIEW reporting.corrections IS 'One row per correction of a finding, or its withdrawal.';
COMMENT ON COLUMN reporting.corrections.stands IS 'It was neither withdrawn nor replaced';
COMMENT ON COLUMN reporting.corrections.needs_another_look IS
    'The title or the abstract has changed since';
