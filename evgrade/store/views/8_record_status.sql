-- A record's status can follow from other records: a retraction notice, or a later version.

-- The links in records' current contents. A record that NLM deleted states none, and follows none.
CREATE OR REPLACE VIEW current_links AS
SELECT l.kind, l.earlier, l.later FROM publication_links l
JOIN publications p ON (p.pmid, p.revision_id) = (l.stated_by, l.content_id)
WHERE NOT EXISTS (SELECT FROM publications gone WHERE gone.pmid IN (l.stated_by, l.later)
                  AND gone.state = 'deleted' AND NOT gone.unlisted);

CREATE OR REPLACE VIEW current_cochrane_versions AS
SELECT v.* FROM cochrane_versions v
JOIN publications p ON (p.pmid, p.revision_id) = (v.pmid, v.content_id)
WHERE p.state <> 'deleted' OR p.unlisted;

CREATE OR REPLACE VIEW version_links AS
SELECT kind, earlier, later FROM current_links WHERE kind <> 'retraction'
UNION ALL
SELECT 'update', a.pmid, b.pmid
FROM current_cochrane_versions a JOIN current_cochrane_versions b USING (review)
WHERE (a.version, a.pmid) < (b.version, b.pmid);

-- Every later version of these records, stored or not. `kind` is that of the first link to it.
-- OFFSET 0 keeps each step to an index probe, however many links there are.
CREATE OR REPLACE FUNCTION later_versions(pmids int[])
RETURNS TABLE (pmid int, later int, kind text) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE chain(pmid, later, kind) AS (
        SELECT given, given, NULL::text FROM unnest(pmids) AS given WHERE given IN (
            SELECT earlier FROM publication_links UNION ALL SELECT v.pmid FROM cochrane_versions v)
        UNION
        SELECT chain.pmid, link.later, coalesce(chain.kind, link.kind) FROM chain,
            LATERAL (SELECT * FROM version_links WHERE earlier = chain.later OFFSET 0) link)
    SELECT * FROM chain WHERE later <> pmid
$$;

CREATE OR REPLACE FUNCTION retraction_notice(paper int) RETURNS int LANGUAGE sql STABLE AS $$
    SELECT min(later) FROM current_links WHERE earlier = paper AND kind = 'retraction'
$$;

-- The latest version of a review, if that is withdrawn. A review that was split has several.
CREATE OR REPLACE FUNCTION withdrawn_latest_version(review int) RETURNS int
LANGUAGE sql STABLE AS $$
    SELECT max(v.later) FROM later_versions(ARRAY[review]) v
    LEFT JOIN publications p ON p.pmid = v.later
    LEFT JOIN publication_revisions r ON r.id = p.revision_id
    WHERE NOT EXISTS (SELECT FROM version_links WHERE earlier = v.later OFFSET 0)
    HAVING bool_and(r.retracted IS TRUE OR retraction_notice(v.later) IS NOT NULL)
$$;

-- Sets `retracted_by`, and the state with it, wherever a change to these records bears on it.
CREATE OR REPLACE FUNCTION apply_linked_retractions(changed int[]) RETURNS void
LANGUAGE sql AS $$
    WITH RECURSIVE affected(pmid) AS (
        (SELECT earlier FROM publication_links WHERE earlier = ANY(changed)
         UNION ALL SELECT later FROM publication_links WHERE later = ANY(changed)
         UNION ALL SELECT pmid FROM cochrane_versions WHERE pmid = ANY(changed))
        UNION SELECT related.pmid FROM affected, LATERAL (
            SELECT earlier FROM publication_links WHERE later = affected.pmid
            UNION ALL SELECT b.pmid FROM cochrane_versions a JOIN cochrane_versions b USING (review)
            WHERE a.pmid = affected.pmid OFFSET 0) related(pmid)
    ), found AS MATERIALIZED (
        SELECT pmid, was, coalesce(retraction_notice(pmid),
            CASE WHEN is_review THEN withdrawn_latest_version(pmid) END) AS retracted_by
        FROM affected, LATERAL (
            SELECT p.retracted_by AS was, r.doi LIKE '10.1002/14651858.%'
                OR r.journal ~* 'cochrane' OR r.title ~* 'systematic review|meta-?analys'
                OR r.publication_types && ARRAY['Review', 'Systematic Review', 'Meta-Analysis']
                AS is_review
            FROM publications p JOIN publication_revisions r ON r.id = p.revision_id
            WHERE p.pmid = affected.pmid OFFSET 0) stored
    )
    UPDATE publications p SET retracted_by = found.retracted_by,
        state = CASE WHEN p.state = 'deleted' THEN p.state
                     WHEN r.retracted OR found.retracted_by IS NOT NULL THEN 'retracted'
                     ELSE 'present' END,
        withdrawn_at = CASE WHEN p.state = 'deleted' OR r.retracted
            OR found.retracted_by IS NOT NULL THEN coalesce(p.withdrawn_at, now()) END
    FROM found, publication_revisions r
    WHERE found.retracted_by IS DISTINCT FROM found.was AND p.pmid = found.pmid
        AND r.id = p.revision_id
$$;

-- A migration may have added links, or changed what they mean.
SELECT apply_linked_retractions(ARRAY(
    SELECT earlier FROM publication_links UNION SELECT pmid FROM cochrane_versions));
