-- Reading the compact columns of predictions. store/tables/jobs.py says what they hold.

-- What became of each citation. See store/grading/outcomes.py.
CREATE OR REPLACE FUNCTION outcomes_of(pmids int[], contents bigint[], marks text, details json)
RETURNS TABLE (number int, citation text, pmid int, status text, revision bigint, cause text,
               warning text, level int, deciding boolean, correction bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 5 AS $$
    SELECT place::int, coalesce(citation, plain_pmid::text), coalesce(pmid, nullif(plain_pmid, 0)),
        coalesce(status, 'used'), coalesce(revision, nullif(content, 0)), cause,
        CASE WHEN mark > 6 THEN 'off topic' ELSE warning END,
        CASE WHEN mark > 0 THEN (mark - 1) % 3 + 1 ELSE level END,
        coalesce(deciding, (mark - 1) % 6 >= 3, false), correction
    FROM ROWS FROM (
        unnest(pmids), unnest(contents), unnest(string_to_array(marks, NULL)),
        json_to_recordset(details) AS (citation text, pmid int, status text, revision bigint,
            cause text, warning text, level int, deciding boolean, correction bigint))
    WITH ORDINALITY AS e(plain_pmid, content, digit, citation, pmid, status, revision, cause,
                         warning, level, deciding, correction, place),
        LATERAL (SELECT strpos('123456789abc', digit)) AS m(mark)
$$;

-- These two run with their owner's rights, since readers of the reporting views call them.
CREATE OR REPLACE FUNCTION reason_of(ids int[], whole text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER
RETURN coalesce(whole, (
    SELECT string_agg((SELECT text FROM phrases WHERE id = given), '') FROM unnest(ids) AS given));

CREATE OR REPLACE FUNCTION driver_pairs(ids int[], effects smallint[], whole json) RETURNS json
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER
RETURN coalesce(whole, (
    SELECT json_agg(json_build_array(
        (SELECT text FROM phrases WHERE id = given), round(effect / 100.0, 2)))
    FROM unnest(ids, effects) AS e(given, effect)));
