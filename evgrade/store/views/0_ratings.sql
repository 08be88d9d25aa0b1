-- The inputs that only ratings have: people's judgements of GRADE's domains, and the scale.

CREATE OR REPLACE FUNCTION judgements_in_force(item bigint) RETURNS bigint[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT id FROM (
        SELECT DISTINCT ON (domain) id, judgement FROM certainty_judgements
        WHERE item_id = item AND undone_at IS NULL ORDER BY domain, id DESC) latest
    WHERE judgement IS NOT NULL ORDER BY id);

CREATE OR REPLACE FUNCTION flag_after_judgement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flag_item(NEW.item_id);
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER flag_out_of_date AFTER INSERT OR UPDATE ON certainty_judgements
FOR EACH ROW EXECUTE FUNCTION flag_after_judgement();

CREATE OR REPLACE FUNCTION flag_after_new_scale() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flag_out_of_date(ARRAY(SELECT id FROM items WHERE collection_id = NEW.id));
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER flag_out_of_date AFTER UPDATE OF scale ON collections FOR EACH ROW
WHEN (OLD.items > 0 AND coalesce(OLD.scale, 'sort') <> NEW.scale)
EXECUTE FUNCTION flag_after_new_scale();
