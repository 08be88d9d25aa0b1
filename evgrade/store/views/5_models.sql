CREATE OR REPLACE VIEW reporting.model_metrics AS
SELECT n.model, m.recipe, m.recipe_version, m.origin,
    coalesce(m.id = (SELECT model_id FROM activations ORDER BY id DESC LIMIT 1), false) AS active,
    m.trained_on, m.created_at, f.protocol, f.items AS measured_on, f.accuracy, f.accuracy_low,
    f.accuracy_high, f.always_b, f.macro_f1, f.kappa, f.ece, m.appraiser, m.reader
FROM models m JOIN named_models n USING (id)
LEFT JOIN LATERAL jsonb_to_record(m.metrics) AS f(
    protocol text, items int, accuracy double precision, accuracy_low double precision,
    accuracy_high double precision, always_b double precision, macro_f1 double precision,
    kappa double precision, ece double precision) ON true;
COMMENT ON VIEW reporting.model_metrics IS
    'One row per stored model, with its accuracy on held-out labels where that was measured.';

CREATE OR REPLACE VIEW reporting.evaluations AS
SELECT e.id AS evaluation_id, r.key AS recipe, e.created_at, f.*, e.appraiser
FROM evaluations e, jsonb_each(e.result -> 'recipes') r, jsonb_to_record(r.value) AS f(
    protocol text, items int, accuracy double precision, accuracy_low double precision,
    accuracy_high double precision, always_b double precision, macro_f1 double precision,
    kappa double precision, ece double precision);
COMMENT ON VIEW reporting.evaluations IS 'One row per recipe in each run of evgrade evaluate.';

CREATE OR REPLACE VIEW reporting.retraining_decisions AS
SELECT d.id AS decision_id, d.created_at AS decided_at, d.active AS active_model,
    d.candidate, d.promoted, d.reason, f.*, d.base AS base_model, d.appraiser
FROM decisions d, jsonb_to_record(d.figures) AS f(
    items int, groups int, candidate_accuracy double precision, active_accuracy double precision,
    commonest_grade_accuracy double precision, p_value double precision,
    chance_p_value double precision);
COMMENT ON VIEW reporting.retraining_decisions IS
    'One row per retraining, with the comparison on reserved labels that decided it.';
