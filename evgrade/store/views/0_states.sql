-- What keeps item_states and tallies true. See also store/grading/states.py.

CREATE OR REPLACE FUNCTION cited_pmids(pmids int[], dois text[]) RETURNS int[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN dois IS NULL THEN pmids ELSE pmids || ARRAY(
    SELECT pmid FROM publication_revisions WHERE lower(doi) = ANY(dois)
    UNION SELECT pmid FROM doi_lookups WHERE doi = ANY(dois) AND pmid IS NOT NULL) END;

-- As a set, so that the planner writes it into a query of many items.
CREATE OR REPLACE FUNCTION withdrawn_pmids(pmids int[]) RETURNS SETOF int
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT pmid FROM unnest(pmids) AS cited(pmid)
    WHERE (SELECT withdrawn_at FROM publications WHERE pmid = cited.pmid) IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION withdrawn_among(pmids int[], dois text[]) RETURNS int[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(SELECT * FROM withdrawn_pmids(cited_pmids(pmids, dois)));

-- The revisions of items, past ones too, that cite any of these records, by PMID or by DOI.
CREATE OR REPLACE FUNCTION revisions_citing(wanted int[])
RETURNS TABLE (item_id bigint, revision int) LANGUAGE plpgsql STABLE AS $$
DECLARE
    their_dois text[] := ARRAY(
        SELECT lower(r.doi) FROM publications p JOIN publication_revisions r ON r.id = p.revision_id
        WHERE p.pmid = ANY(wanted) AND r.doi IS NOT NULL
        UNION SELECT doi FROM doi_lookups WHERE pmid = ANY(wanted));
BEGIN
    RETURN QUERY SELECT r.item_id, r.revision FROM item_revisions r
        WHERE r.pmids && wanted OR r.dois IS NOT NULL AND r.dois && their_dois;
END $$;

-- The items whose current citations include any of these records.
CREATE OR REPLACE FUNCTION items_citing(wanted int[]) RETURNS SETOF bigint
LANGUAGE sql STABLE AS $$
    SELECT r.item_id FROM revisions_citing(wanted) r
    WHERE r.revision = (SELECT revision FROM items WHERE id = r.item_id)
$$;

-- A label and a withdrawal that are written at the same time would each miss the other.
CREATE OR REPLACE FUNCTION hold_off_withdrawals() RETURNS void
LANGUAGE sql RETURN pg_advisory_xact_lock_shared(1702232319, 0);

-- An item shows the latest label for its citations, or else its latest entry, which then is stale
-- or a withdrawal.
CREATE OR REPLACE FUNCTION refresh_labels(item_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hold_off_withdrawals();
    INSERT INTO item_states AS s
        (item_id, collection_id, revision, claimed_grade, label_id, human_grade, label_causes)
    SELECT i.id, i.collection_id, i.revision, i.claimed_grade, l.id,
        CASE WHEN l.counts THEN l.grade END,
        CASE WHEN l.counts THEN array_remove(ARRAY[
                 CASE WHEN NOT withdrawn_among(r.pmids, r.dois) <@ l.withdrawn
                      THEN 'citation retracted or deleted since the label' END,
                 CASE WHEN l.wording <> i.wording THEN 'recommendation changed since the label' END,
                 CASE WHEN excluded_pmids(i.id, l.created_at) <> excluded_pmids(i.id, 'infinity')
                      THEN 'citation excluded or restored since the label' END,
                 CASE WHEN l.disputed THEN 'reviewers disagree' END], NULL)
             WHEN l.grade IS NOT NULL THEN ARRAY['citations changed since the label']
             ELSE '{}' END
    FROM items i
    JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
    CROSS JOIN LATERAL (
        SELECT *, fingerprint = i.fingerprint AND grade IS NOT NULL AS counts
        FROM (SELECT DISTINCT ON (fingerprint) * FROM labels WHERE item_id = i.id
              ORDER BY fingerprint, id DESC) latest
        ORDER BY counts DESC, id DESC LIMIT 1) l
    WHERE i.id IN (SELECT unnest(item_ids)) ORDER BY i.id
    ON CONFLICT (item_id) DO UPDATE SET label_id = excluded.label_id,
        human_grade = excluded.human_grade, label_causes = excluded.label_causes;
END $$;

CREATE OR REPLACE FUNCTION pass_on_withdrawals() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed int[];
BEGIN
    IF TG_OP = 'INSERT' THEN
        changed := ARRAY(SELECT pmid FROM new_rows WHERE withdrawn_at IS NOT NULL);
    ELSE
        changed := ARRAY(
            SELECT pmid FROM (SELECT pmid FROM new_rows WHERE withdrawn_at IS NOT NULL
                              UNION ALL SELECT pmid FROM old_rows WHERE withdrawn_at IS NOT NULL) w
            GROUP BY pmid HAVING count(*) = 1);
    END IF;
    IF changed <> '{}' THEN
        PERFORM pg_advisory_xact_lock(1702232319, 0);
        PERFORM refresh_labels(ARRAY(SELECT items_citing(changed)));
    END IF;
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER withdrawn_when_new AFTER INSERT ON publications
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION pass_on_withdrawals();
CREATE OR REPLACE TRIGGER withdrawn AFTER UPDATE ON publications
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION pass_on_withdrawals();

CREATE OR REPLACE FUNCTION month_of(moment timestamptz) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_trunc('month', moment AT TIME ZONE 'UTC')::date;

-- Adds the statement's differences, and folds in those rows that nobody else is folding.
CREATE OR REPLACE FUNCTION tally_states() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        INSERT INTO tallies (collection_id, month, grade, needs_review, model_id, items)
        SELECT collection_id, month_of(graded_at), coalesce(human_grade, model_grade), needs_review,
            (SELECT model_id FROM jobs WHERE id = job_id), -count(*)
        FROM old_rows GROUP BY 1, 2, 3, 4, job_id;
    END IF;
    WITH earlier AS (
        DELETE FROM tallies WHERE id IN (
            SELECT id FROM tallies WHERE collection_id IN (SELECT collection_id FROM new_rows)
            FOR UPDATE SKIP LOCKED)
        RETURNING collection_id, month, grade, needs_review, model_id, items)
    INSERT INTO tallies (collection_id, month, grade, needs_review, model_id, items)
    SELECT collection_id, month, grade, needs_review, model_id, sum(items) FROM (
        TABLE earlier UNION ALL
        SELECT collection_id, month_of(graded_at), coalesce(human_grade, model_grade), needs_review,
            (SELECT model_id FROM jobs WHERE id = job_id), count(*)
        FROM new_rows GROUP BY 1, 2, 3, 4, job_id
    ) parts GROUP BY 1, 2, 3, 4, 5 HAVING sum(items) <> 0;
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER tally_new AFTER INSERT ON item_states
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_states();
CREATE OR REPLACE TRIGGER tally_changed AFTER UPDATE ON item_states
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION tally_states();

-- A migration may have changed what is counted, or what the labels rest on.
DELETE FROM tallies;
INSERT INTO tallies (collection_id, month, grade, needs_review, model_id, items)
SELECT s.collection_id, month_of(graded_at), coalesce(human_grade, model_grade), needs_review,
    model_id, count(*)
FROM item_states s LEFT JOIN jobs j ON j.id = job_id GROUP BY 1, 2, 3, 4, 5;
SELECT refresh_labels(ARRAY(SELECT DISTINCT item_id FROM labels));
