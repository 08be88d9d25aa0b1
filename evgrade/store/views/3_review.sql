CREATE OR REPLACE VIEW reporting.label_history AS
SELECT c.name AS collection, i.name AS item_id, l.revision, l.grade AS human_grade,
    l.labelled_by, l.why, l.created_at AS labelled_at, l.channel, l.disputed
FROM labels l JOIN items i ON i.id = l.item_id JOIN collections c ON c.id = i.collection_id;
COMMENT ON VIEW reporting.label_history IS
    'One row per label or withdrawal. A withdrawal has a null human_grade.';
COMMENT ON COLUMN reporting.label_history.disputed IS
    'It was made without sight of another label, which differs';

CREATE OR REPLACE VIEW reporting.model_vs_human AS
SELECT i.collection, i.name AS item_id, m.model, i.model_grade, i.human_grade,
    i.model_grade = i.human_grade AS agree, greatest(i.p_a, i.p_b, i.p_c) AS confidence,
    i.labelled_by, i.why, i.labelled_at
FROM current_items i JOIN named_models m ON m.id = i.model_id
WHERE i.item_id IN (SELECT item_id FROM labels)
    AND i.human_grade IS NOT NULL AND i.model_grade IS NOT NULL;
COMMENT ON VIEW reporting.model_vs_human IS
    'One row per item with both a standing label and a current model grade. People label the '
    'doubtful items and models learn from labels, so agreement here is not accuracy.';

CREATE OR REPLACE VIEW reporting.reviewer_pairs AS
SELECT c.name AS collection, i.name AS item_id, b.revision, b.labelled_by AS first_by,
    b.grade AS first_grade, b.second_by, b.second_grade, b.grade = b.second_grade AS agree,
    b.created_at AS first_at, b.closed_at AS second_at
FROM blind_decisions b JOIN items i ON i.id = b.item_id JOIN collections c ON c.id = i.collection_id
WHERE b.second_by IS NOT NULL AND NOT EXISTS (
    SELECT FROM labels l WHERE (l.item_id, l.fingerprint) = (b.item_id, b.fingerprint)
        AND l.id <= b.latest_label);
COMMENT ON VIEW reporting.reviewer_pairs IS
    'One row per two independent decisions about an item: neither saw a label for its citations.';
