CREATE OR REPLACE VIEW reporting.settled_references AS
SELECT reference, choice, pmid, settled_by, why, created_at AS settled_at,
    id = max(id) OVER (PARTITION BY wording_hash) AS is_current
FROM settlements;
COMMENT ON VIEW reporting.settled_references IS
    'One row per decision that a person has made about a written reference.';
COMMENT ON COLUMN reporting.settled_references.choice IS 'record, outside or withdrawn';
