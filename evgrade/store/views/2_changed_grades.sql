-- What each job changed. It is stored as each chunk is graded, so reading it takes no comparison.

CREATE OR REPLACE FUNCTION exclusions_used(details json) RETURNS int[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT pmid FROM json_to_recordset(details) AS e(pmid int, cause text)
             WHERE cause = 'does not bear on this item' ORDER BY 1);

-- The main cause of a difference between two predictions for one item, given what differs.
CREATE OR REPLACE FUNCTION change_cause(
    citations boolean, exclusions boolean, model boolean, corrections boolean, reader boolean
) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN citations THEN 'citations changed'
    WHEN exclusions THEN 'citation excluded or restored'
    WHEN model THEN 'model changed'
    WHEN corrections THEN 'findings corrected'
    WHEN reader THEN 'appraiser changed'
    ELSE 'records changed' END;

-- Compares the predictions in a range that were made since some time with those that they replaced.
CREATE OR REPLACE FUNCTION record_changes(job bigint, first int, last int, since timestamptz)
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    j jobs := (SELECT jobs FROM jobs WHERE id = job);
    rated boolean := j.scale <> 'sort';
BEGIN
    IF NOT EXISTS (SELECT FROM jobs WHERE collection_id = j.collection_id AND id < job) THEN
        RETURN;
    END IF;
    WITH compared AS MATERIALIZED (
        SELECT p.position, e.job_id AS earlier_job_id, e.position AS earlier_position, before, after,
            CASE WHEN before = after THEN NULL
                WHEN rated AND e.scale <> j.scale THEN 'scale changed'
                WHEN rating.judgement_ids <> old_rating.judgement_ids AND p.revision = e.revision
                    THEN 'certainty judged'
                WHEN j.scale = 'grade' AND p.revision = e.revision AND (
                    SELECT count(DISTINCT recommendation) > 1 FROM job_items
                    WHERE (job_id, position) IN ((job, p.position), (e.job_id, e.position)))
                    THEN 'recommendation changed'
                ELSE change_cause(p.revision IS DISTINCT FROM e.revision,
                    coalesce(p.cited_details, e.cited_details) IS NOT NULL
                        AND exclusions_used(p.cited_details) <> exclusions_used(e.cited_details),
                    e.model_id <> j.model_id AND NOT rated,  -- no model takes part in a rating
                    corrections_used(p.cited_details) <> corrections_used(e.cited_details),
                    (e.reader, e.appraiser) <> (j.reader, p.appraiser)) END AS cause
        FROM predictions p
        CROSS JOIN LATERAL (
            SELECT job_id, position, revision, grade, appraiser, cited_details, model_id, reader, scale
            FROM predictions, LATERAL (SELECT * FROM jobs WHERE id = job_id LIMIT 1) its_job
            WHERE item_id = p.item_id AND job_id + 0 <> job AND NOT trial
                AND predictions.created_at <= p.created_at
            ORDER BY job_id + 0 DESC LIMIT 1) e
        LEFT JOIN LATERAL (
            SELECT position, value, judgement_ids FROM ratings
            WHERE rated AND (job_id, position) = (job, p.position) LIMIT 1) rating ON true
        LEFT JOIN LATERAL (
            SELECT value, judgement_ids FROM ratings
            WHERE rated AND (job_id, position, scale) = (e.job_id, e.position, j.scale) LIMIT 1
        ) old_rating ON true,
        coalesce(CASE WHEN rated THEN old_rating.value ELSE e.grade END, '') AS before,
        coalesce(CASE WHEN rated THEN rating.value ELSE p.grade END, '') AS after
        WHERE p.job_id = job AND p.position BETWEEN first AND last AND p.created_at >= since
            AND (NOT rated OR rating.position IS NOT NULL)
            AND e.job_id < job  -- or a later job came first, and this one replaced nothing
    ), listed AS (
        INSERT INTO changed_grades
        SELECT job, * FROM compared WHERE cause IS NOT NULL)
    INSERT INTO change_counts (job_id, before, after, cause, items)
    SELECT job, before, after, cause, count(*) FROM compared GROUP BY before, after, cause;
END $$;

-- Earlier releases did not store this.
SELECT record_changes(id, 0, total, '-infinity') FROM jobs
WHERE NOT EXISTS (SELECT FROM change_counts WHERE job_id = jobs.id);
