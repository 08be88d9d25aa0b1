-- Makes `evgrade` an ordinary role that owns the data, in Docker Compose's PostgreSQL.
--
-- The image makes `evgrade` the server's first superuser, which PostgreSQL never demotes. So that
-- role is renamed `postgres` and loses its password, and a new `evgrade` takes both over.
-- The image runs this on a new volume. On an older one it is run by hand, and twice does no harm.
\set ON_ERROR_STOP on
SELECT rolsuper AS needed FROM pg_roles WHERE rolname = 'evgrade' \gset
\if :needed
BEGIN;
SELECT rolpassword AS verifier FROM pg_authid WHERE rolname = 'evgrade' \gset

-- A session cannot rename its own user.
CREATE ROLE evgrade_handover SUPERUSER;
SET SESSION AUTHORIZATION evgrade_handover;
ALTER ROLE evgrade RENAME TO postgres;
SET SESSION AUTHORIZATION postgres;
DROP ROLE evgrade_handover;
ALTER ROLE postgres PASSWORD NULL;
CREATE ROLE evgrade LOGIN CREATEROLE PASSWORD :'verifier';

-- REASSIGN OWNED refuses the first superuser. Sequences and row types follow their tables.
ALTER DATABASE evgrade OWNER TO evgrade;
SELECT format('ALTER %s %s OWNER TO evgrade', replace(type, 'statistics object', 'statistics'), identity)
FROM (
    SELECT tableoid, oid FROM pg_namespace WHERE nspname <> 'public'
    UNION ALL SELECT tableoid, oid FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
    UNION ALL SELECT tableoid, oid FROM pg_proc
    UNION ALL SELECT tableoid, oid FROM pg_type WHERE typtype IN ('d', 'e', 'r')
    UNION ALL SELECT tableoid, oid FROM pg_statistic_ext
) object (catalog, id), pg_identify_object(catalog, id, 0)
WHERE id >= 16384  -- made after initdb
    AND coalesce(schema, name) !~ '^pg_'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = catalog AND objid = id AND objsubid = 0
                    AND (deptype = 'e' OR type = 'sequence' AND deptype IN ('a', 'i')))
\gexec

-- Readers go on reading later views, and evgrade goes on setting its roles' passwords.
SELECT format('ALTER DEFAULT PRIVILEGES FOR ROLE evgrade IN SCHEMA reporting GRANT SELECT ON TABLES TO %I', rolname)
FROM pg_roles WHERE shobj_description(oid, 'pg_authid') = 'evgrade reader'
\gexec
SELECT format('GRANT %I TO evgrade WITH ADMIN OPTION', rolname)
FROM pg_roles WHERE shobj_description(oid, 'pg_authid') = 'evgrade reader' OR rolname = 'evgrade_query'
\gexec
COMMIT;
\endif
