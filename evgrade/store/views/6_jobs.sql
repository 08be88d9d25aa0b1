CREATE OR REPLACE VIEW reporting.jobs AS
SELECT j.id AS job_id, c.name AS collection, m.model, j.trial,
    CASE WHEN j.finished_at IS NOT NULL
             THEN CASE WHEN j.failed + j.claims_failed > 0 THEN 'failed' ELSE 'done' END
         WHEN j.cancelled_at IS NOT NULL THEN 'cancelled'
         WHEN j.foreground THEN CASE WHEN EXISTS (
             -- The command that runs a foreground job holds this lock.
             SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
             WHERE l.locktype = 'advisory' AND l.classid = 1702232069
                 AND l.objid::bigint = j.id AND d.datname = current_database()
         ) THEN 'running' ELSE 'interrupted' END
         WHEN j.graded + j.ungradable + j.failed > 0
             OR EXISTS (SELECT FROM chunks WHERE job_id = j.id AND lease IS NOT NULL) THEN 'running'
         ELSE 'queued' END AS status,
    j.total, j.graded, j.ungradable, j.failed,
    j.total - j.graded - j.ungradable - j.failed AS pending, j.created_at, j.finished_at,
    j.claims, j.claims_checked, j.claims_failed, j.reader, j.reader_model, j.requests_needed,
    (SELECT count(*) FROM reader_requests WHERE job_id = j.id AND tokens > 0) AS requests,
    (SELECT coalesce(sum(tokens), 0) FROM reader_requests WHERE job_id = j.id) AS tokens
FROM jobs j JOIN collections c ON c.id = j.collection_id JOIN named_models m ON m.id = j.model_id;
COMMENT ON VIEW reporting.jobs IS 'One row per job. graded + ungradable + failed + pending = total.';
COMMENT ON COLUMN reporting.jobs.claims IS
    'Of the items graded so far, those with a recommendation to check. A job ends when all are';
COMMENT ON COLUMN reporting.jobs.status IS
    'queued, running, done, failed (finished, with failed items), cancelled or interrupted';

CREATE OR REPLACE VIEW reporting.failures AS
SELECT f.job_id, c.name AS collection, i.name AS item_id, f.error, f.created_at AS failed_at
FROM failures f JOIN items i ON i.id = f.item_id JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.failures IS 'One row per item that a job set aside and has not retried.';

CREATE OR REPLACE VIEW reporting.nightly_runs AS
SELECT night, status, attempts, summary, started_at, finished_at FROM nightly_runs;
COMMENT ON VIEW reporting.nightly_runs IS 'One row per night on which the schedule ran.';
