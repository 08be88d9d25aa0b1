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
