"""Index the links between records, restore lost withdrawals, and mail digests by recipient."""

from alembic import op

revision = "0020"
down_revision = "0019"

_TABLES = """
ALTER TABLE publications ADD retracted_by int;
ALTER TABLE digest_entries ADD told_only text[];
CREATE TABLE publication_links (
    content_id bigint REFERENCES publication_revisions ON DELETE CASCADE,
    kind text CHECK (kind IN ('retraction', 'update', 'republication')),
    earlier int, later int, stated_by int NOT NULL,
    PRIMARY KEY (content_id, kind, earlier, later));
CREATE INDEX ON publication_links (earlier);
CREATE INDEX ON publication_links (later);
CREATE TABLE cochrane_versions (
    content_id bigint PRIMARY KEY REFERENCES publication_revisions ON DELETE CASCADE,
    pmid int NOT NULL, review text NOT NULL, version int NOT NULL);
CREATE INDEX ON cochrane_versions (pmid);
CREATE INDEX ON cochrane_versions (review)"""

_LINKS = r"""
INSERT INTO publication_links
SELECT DISTINCT id, kind, CASE WHEN name LIKE '%In' THEN pmid ELSE other END,
    CASE WHEN name LIKE '%In' THEN other ELSE pmid END, pmid
FROM publication_revisions, jsonb_array_elements(corrections) AS link,
    CAST(link ->> 1 AS int) AS other, (VALUES
        ('RetractionOf', 'retraction'), ('RetractedandRepublishedFrom', 'retraction'),
        ('UpdateOf', 'update'), ('UpdateIn', 'update'),
        ('RepublishedFrom', 'republication'), ('RepublishedIn', 'republication'),
        ('CorrectedandRepublishedFrom', 'republication'),
        ('CorrectedandRepublishedIn', 'republication'),
        ('RetractedandRepublishedFrom', 'republication'),
        ('RetractedandRepublishedIn', 'republication')) AS kinds(name, kind)
WHERE corrections <> '[]' AND link ->> 0 = name AND other <> pmid;
INSERT INTO cochrane_versions
SELECT id, pmid, parts[1], coalesce(CAST(parts[2] AS int), 1) FROM publication_revisions,
    regexp_match(doi, '^10\.1002/14651858\.([a-z]{2}[0-9]+)(?:\.pub([0-9]{1,3}))?$') AS parts
WHERE doi LIKE '10.1002/14651858.%' AND parts IS NOT NULL;

WITH marked AS (
    UPDATE publication_revisions SET retracted = true WHERE NOT retracted AND corrections <> '[]'
        AND corrections @> '[["RetractedandRepublishedIn"]]' RETURNING pmid, id)
UPDATE publications p SET state = 'retracted', withdrawn_at = now() FROM marked
WHERE (p.pmid, p.revision_id) = (marked.pmid, marked.id) AND p.state = 'present'"""

# Contents are kept without their dates, so only an undated current one is known to be at fault.
# PubMed is asked about these at the next refresh, and about those where the dates cannot tell.
_LOST_WITHDRAWALS = """
UPDATE publications p SET checked_at = '1900-01-01',
    revision_id = CASE WHEN p.revised IS NULL THEN lost.id ELSE p.revision_id END,
    state = CASE WHEN p.revised IS NULL THEN 'retracted' ELSE p.state END,
    withdrawn_at = CASE WHEN p.revised IS NULL THEN now() END,
    mirror_file = CASE WHEN p.revised IS NOT NULL THEN p.mirror_file END
FROM (SELECT pmid, version, max(id) AS id FROM publication_revisions WHERE retracted GROUP BY 1, 2)
    lost
WHERE (p.pmid, p.version) = (lost.pmid, lost.version) AND p.state = 'present';

UPDATE publications p
SET state = 'deleted', withdrawn_at = now(), checked_at = '1900-01-01', mirror_file = NULL
FROM (SELECT DISTINCT ON (cited.pmid) cited.pmid, cited.revision
      FROM predictions made,
          json_to_recordset(made.publications) AS cited(pmid int, revision bigint, status text)
      WHERE made.withdrawn_at IS NOT NULL AND cited.status = 'deleted'
      ORDER BY cited.pmid, made.created_at DESC) seen
WHERE p.pmid = seen.pmid AND p.state = 'present' AND p.revised IS NULL
    AND p.revision_id IS DISTINCT FROM seen.revision
    AND p.version <= coalesce(
        (SELECT version FROM publication_revisions WHERE id = seen.revision), 1)
"""


def upgrade() -> None:
    driver = op.get_bind().connection.driver_connection
    assert driver
    for script in (_TABLES, _LINKS, _LOST_WITHDRAWALS):
        driver.execute(script)
