CREATE OR REPLACE VIEW items_by_watch AS
SELECT item_id, id AS watch_id, added_at, began_after, looked_up_to
FROM watches WHERE item_id IS NOT NULL
UNION ALL
SELECT i.id, w.id, added_at, began_after, looked_up_to
FROM watches w JOIN items i USING (collection_id) WHERE w.item_id IS NULL;

CREATE OR REPLACE VIEW current_news AS
SELECT n.item_id, n.pmid, n.source, n.found_at, n.closeness, n.design, n.level, n.grade,
    n.grade_if_added, n.alerts, n.why, i.name, i.collection_id, p.revision_id AS content_id,
    CASE WHEN n.pmid = ANY(cited_pmids(r.pmids, r.dois))
             THEN CASE WHEN d.accepted THEN 'accepted' ELSE 'cited' END
         WHEN NOT d.accepted THEN 'dismissed'
         WHEN p.state <> 'present' THEN 'withdrawn'
         WHEN d.accepted THEN 'missing' ELSE 'open' END AS status,
    (n.revision, n.job_id, n.input_version, n.content_id, n.model_id) IS DISTINCT FROM (
        i.revision, s.job_id, s.input_version, p.revision_id,
        (SELECT model_id FROM activations ORDER BY id DESC LIMIT 1)) AS outdated,
    d.id AS decision_id, d.accepted, d.decided_by, d.why AS decided_why, d.decided_at,
    n.rating, n.rating_if_added
FROM news n
JOIN items i ON i.id = n.item_id
JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
JOIN publications p ON p.pmid = n.pmid
LEFT JOIN item_states s ON s.item_id = n.item_id
LEFT JOIN LATERAL (SELECT * FROM study_decisions WHERE (item_id, pmid) = (n.item_id, n.pmid)
                       AND undone_at IS NULL ORDER BY id DESC LIMIT 1) d ON true;

-- The rows are locked first, so that the causes are read after any other writer's commit.
CREATE OR REPLACE FUNCTION refresh_news_alerts(item_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF item_ids = '{}' THEN RETURN; END IF;
    PERFORM hold_off_withdrawals();
    INSERT INTO item_states (item_id, collection_id, revision, claimed_grade)
    SELECT id, collection_id, revision, claimed_grade FROM items WHERE id = ANY(item_ids)
    ORDER BY id ON CONFLICT DO NOTHING;
    PERFORM FROM item_states WHERE item_id = ANY(item_ids) ORDER BY item_id FOR NO KEY UPDATE;
    UPDATE item_states s SET alerts = fresh.alerts FROM (
        SELECT item_id,
            array_remove(array_remove(alerts, 'new evidence'), 'accepted study missing') || ARRAY(
                SELECT DISTINCT CASE status WHEN 'open' THEN 'new evidence'
                                            ELSE 'accepted study missing' END
                FROM current_news n WHERE n.item_id = old_state.item_id
                    AND (status = 'missing' OR status = 'open' AND n.alerts <> '{}')
                ORDER BY 1) AS alerts
        FROM item_states old_state WHERE item_id = ANY(item_ids)) fresh
    WHERE s.item_id = fresh.item_id AND s.alerts <> fresh.alerts;
END $$;

-- A new draft may cite a study that was news, or lack one that was accepted.
CREATE OR REPLACE FUNCTION pass_on_new_citations() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM refresh_news_alerts(ARRAY(
        SELECT item_id FROM new_rows
        WHERE revision > 1 AND EXISTS (SELECT FROM news WHERE item_id = new_rows.item_id)));
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER new_citations AFTER INSERT ON item_revisions
REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION pass_on_new_citations();

CREATE OR REPLACE VIEW reporting.news AS
SELECT c.name AS collection, n.name AS item_id, n.pmid, r.title, r.year, n.design, n.level,
    n.source, n.found_at, n.status, n.alerts, n.grade AS model_grade, n.grade_if_added,
    n.decided_by, n.decided_why AS why, n.decided_at, n.rating, n.rating_if_added
FROM current_news n
JOIN collections c ON c.id = n.collection_id
JOIN publication_revisions r ON r.id = n.content_id;
COMMENT ON VIEW reporting.news IS
    'One row per item and study that a watch found or a person decided on, with the last decision.';
COMMENT ON COLUMN reporting.news.source IS 'arrival, query (a watch''s own), or person';
COMMENT ON COLUMN reporting.news.status IS
    'open, accepted, dismissed, missing (from a later draft), cited (by one), or withdrawn';
COMMENT ON COLUMN reporting.news.alerts IS 'Empty for quiet news';

CREATE OR REPLACE VIEW reporting.study_decisions AS
SELECT c.name AS collection, i.name AS item_id, d.revision, d.pmid,
    CASE WHEN d.accepted THEN 'accepted' ELSE 'dismissed' END AS decision,
    d.decided_by, d.why, d.decided_at, d.job_id, d.undone_at
FROM study_decisions d JOIN items i ON i.id = d.item_id JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.study_decisions IS
    'One row per acceptance or dismissal of a study, those that were reversed or undone included.';
