-- What keeps study_authors true. It holds the records that have been read for an item, and the
-- withdrawn ones, which are never read. To index all would slow an import by a tenth.

-- Initials are left out, or a search for MS or AF would find them.
CREATE OR REPLACE FUNCTION index_authors(pmids int[]) RETURNS void LANGUAGE sql AS $$
    INSERT INTO study_authors AS old
    SELECT pmid, strip(search_words(regexp_replace(
        left(author_year || ';' || array_to_string(authors, ';'), 100000) || ';',
        ' [A-Z]{1,4}(?: [JS]r| [0-9][a-z]{2})?;', ' ', 'g')))
    FROM publication_details WHERE pmid = ANY(pmids) AND author_year IS NOT NULL ORDER BY pmid
    ON CONFLICT (pmid) DO UPDATE SET words = excluded.words WHERE old.words <> excluded.words
$$;

CREATE OR REPLACE FUNCTION index_authors_when_read() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM index_authors(ARRAY(
        SELECT (SELECT pmid FROM publication_revisions WHERE id = revision_id) FROM new_rows));
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER index_authors AFTER INSERT ON findings
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION index_authors_when_read();

CREATE OR REPLACE FUNCTION index_authors_when_stored() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM index_authors(ARRAY(
        SELECT pmid FROM new_rows n WHERE (
            SELECT withdrawn_at IS NOT NULL
                OR (SELECT true FROM findings WHERE revision_id = p.revision_id LIMIT 1)
            FROM publications p WHERE pmid = n.pmid)));
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER index_new_authors AFTER INSERT ON publication_details
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION index_authors_when_stored();
CREATE OR REPLACE TRIGGER index_changed_authors AFTER UPDATE ON publication_details
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION index_authors_when_stored();

CREATE OR REPLACE FUNCTION index_authors_when_withdrawn() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM index_authors(ARRAY[NEW.pmid]);
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER index_authors AFTER UPDATE OF withdrawn_at ON publications FOR EACH ROW
WHEN (OLD.withdrawn_at IS NULL AND NEW.withdrawn_at IS NOT NULL)
EXECUTE FUNCTION index_authors_when_withdrawn();

-- An earlier release's database has none.
SELECT index_authors(ARRAY(
    SELECT pmid FROM findings JOIN publication_revisions r ON r.id = revision_id
    UNION SELECT pmid FROM publications WHERE withdrawn_at IS NOT NULL
    EXCEPT SELECT pmid FROM study_authors));
