-- When a prediction is out of date, and the triggers that flag its item.
--
-- To add a kind of input: store what was used with the prediction, add a branch to out_of_date(),
-- and have a trigger on the input's table call flag_out_of_date() with the items that it touches.

-- The one definition. It gives [{"pmid": ..., "cause": ...}], and grading again must empty that.
-- Readers of the reporting views may not read these tables, so it runs with its owner's rights.
CREATE OR REPLACE FUNCTION out_of_date(job bigint, at_position int) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER
RETURN (
    WITH prediction AS (SELECT * FROM predictions WHERE (job_id, position) = (job, at_position)),
    used AS (
        SELECT e.pmid, e.status, e.correction,
            e.cause IS NOT DISTINCT FROM 'does not bear on this item' AS was_excluded,
            e.pmid = ANY(excluded_pmids(item_id, 'infinity')) AS is_excluded
        FROM prediction, outcomes_of(cited_pmids, cited_contents, cited_marks, cited_details) e),
    changes AS (
        SELECT pmid, CASE
            WHEN state IN ('retracted', 'deleted') THEN nullif(state, status)
            WHEN status IN ('retracted', 'deleted') THEN 'reinstated'
            WHEN status IN ('used', 'excluded') AND was_excluded <> is_excluded
                THEN CASE WHEN is_excluded THEN 'excluded' ELSE 'restored' END
            WHEN correction IS DISTINCT FROM (
                SELECT CASE WHEN in_force <> '{}' THEN id END FROM finding_corrections f
                WHERE f.pmid = used.pmid ORDER BY f.id DESC LIMIT 1) THEN 'finding corrected'
            END AS cause
        FROM used, LATERAL (SELECT state FROM publications WHERE pmid = used.pmid LIMIT 1) today
        UNION -- A DOI that had no record has since turned out to name a withdrawn one.
        SELECT today.pmid, today.state FROM prediction p
        JOIN item_revisions r USING (item_id, revision)
        JOIN publications today ON today.pmid = ANY(cited_pmids('{}', r.dois))
        WHERE EXISTS (SELECT FROM used WHERE pmid IS NULL) AND today.withdrawn_at > p.created_at
            AND NOT EXISTS (SELECT FROM used WHERE pmid = today.pmid)
        UNION SELECT NULL, 'certainty judged' FROM prediction JOIN ratings USING (job_id, position)
        WHERE scale = 'grade' AND judgement_ids <> judgements_in_force(item_id)
        UNION -- An earlier job's result stays good on its own scale.
        SELECT NULL, 'scale changed' FROM prediction p JOIN item_states s USING (item_id, job_id)
        WHERE (SELECT scale FROM jobs WHERE id = job)
            <> (SELECT scale FROM collections WHERE id = s.collection_id))
    SELECT coalesce(jsonb_agg(jsonb_build_object('pmid', pmid, 'cause', cause) ORDER BY pmid), '[]')
    FROM changes WHERE cause IS NOT NULL);

-- Says whether a job's result needs out_of_date() at all, which keeps reading in bulk quick.
CREATE OR REPLACE VIEW results_with_changed_inputs AS
SELECT p.job_id, p.position, p.item_id FROM predictions p JOIN jobs j ON j.id = p.job_id
WHERE j.input_version < (SELECT version FROM input_version) AND (j.trial OR j.input_version < (
    SELECT input_version FROM item_states WHERE item_id = p.item_id));

-- Sets or clears the cause of each item's current result.
CREATE OR REPLACE FUNCTION recheck_out_of_date(item_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM item_states WHERE item_id = ANY(item_ids) ORDER BY item_id FOR NO KEY UPDATE;
    UPDATE item_states SET input_version = (SELECT version FROM input_version),
        regrade_job_id = NULL,
        alerts = CASE WHEN out_of_date(job_id, position) <> '[]' THEN ARRAY['grade out of date'] END
            || array_remove(alerts, 'grade out of date')
    WHERE item_id = ANY(item_ids);
END $$;

-- Holds off those who write results until the commit. They then see the new input_version, and
-- check what they have graded meanwhile.
CREATE OR REPLACE FUNCTION flag_out_of_date(item_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(1702232319, 0);
    UPDATE input_version SET version = version + 1, changed_at = clock_timestamp(),
        changed_by = current_setting('application_name');
    PERFORM recheck_out_of_date(item_ids);
END $$;

-- The same for one item, without waiting for a bulk write. Its state's row holds off the writers.
CREATE OR REPLACE FUNCTION flag_item(item bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hold_off_withdrawals();
    INSERT INTO item_states (item_id, collection_id, revision, claimed_grade)
    SELECT id, collection_id, revision, claimed_grade FROM items WHERE id = item
    ON CONFLICT DO NOTHING;
    PERFORM FROM item_states WHERE item_id = item FOR NO KEY UPDATE;
    UPDATE input_version SET version = version + 1, changed_at = clock_timestamp(),
        changed_by = current_setting('application_name');
    PERFORM recheck_out_of_date(ARRAY[item]);
END $$;

CREATE OR REPLACE FUNCTION flag_items_citing(pmids int[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF pmids = '{}' THEN RETURN; END IF;
    PERFORM pg_advisory_xact_lock(1702232319, 0);  -- before the items are looked up
    PERFORM flag_out_of_date(ARRAY(SELECT DISTINCT item_id FROM revisions_citing(pmids)));
END $$;

CREATE OR REPLACE FUNCTION flag_after_status_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flag_items_citing(ARRAY(
        SELECT pmid FROM (SELECT pmid, state FROM new_rows UNION ALL SELECT pmid, state FROM old_rows) w
        WHERE state IN ('retracted', 'deleted') GROUP BY pmid, state HAVING count(*) = 1));
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER flag_out_of_date AFTER UPDATE ON publications
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION flag_after_status_change();

CREATE OR REPLACE FUNCTION flag_after_correction() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flag_items_citing(ARRAY(SELECT pmid FROM new_rows));
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER flag_out_of_date AFTER INSERT ON finding_corrections
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION flag_after_correction();

-- A migration may have changed a record's status, or the definition.
SELECT flag_out_of_date(ARRAY(
    SELECT item_id FROM revisions_citing(ARRAY(
        SELECT pmid FROM publications WHERE withdrawn_at IS NOT NULL
        UNION SELECT pmid FROM finding_corrections))
    UNION SELECT item_id FROM predictions WHERE withdrawn_at IS NOT NULL));
UPDATE input_version SET changed_by = NULL;  -- an upgrade regrades nothing by itself
