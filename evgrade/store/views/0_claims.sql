-- The studies that people had excluded from an item at some time, or at 'infinity' have now.
CREATE OR REPLACE FUNCTION excluded_pmids(item bigint, moment timestamptz) RETURNS int[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT pmid FROM (
        SELECT DISTINCT ON (pmid) pmid, excluded FROM citation_exclusions
        WHERE item_id = item AND created_at <= moment AND coalesce(undone_at > moment, true)
        ORDER BY pmid, id DESC) latest
    WHERE excluded ORDER BY pmid);

CREATE OR REPLACE FUNCTION flag_after_exclusion() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flag_item(NEW.item_id);
    PERFORM refresh_labels(ARRAY[NEW.item_id]);
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER flag_out_of_date AFTER INSERT OR UPDATE ON citation_exclusions
FOR EACH ROW EXECUTE FUNCTION flag_after_exclusion();

CREATE OR REPLACE VIEW reporting.citation_exclusions AS
SELECT c.name AS collection, i.name AS item_id, e.pmid, e.excluded, e.decided_by, e.why,
    e.created_at AS decided_at, e.undone_at
FROM citation_exclusions e JOIN items i ON i.id = e.item_id
JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.citation_exclusions IS
    'One row per exclusion or restoration of a cited study. The latest that is not undone counts.';
