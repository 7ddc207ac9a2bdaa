\echo Use "CREATE EXTENSION hierroll" to load this file. \quit

-- A role that owns the schema could replace whatever is installed in it.
DO $$
BEGIN
    IF NOT (SELECT r.rolsuper
            FROM pg_catalog.pg_namespace n JOIN pg_catalog.pg_roles r ON r.oid = n.nspowner
            WHERE n.nspname = 'hierroll') THEN
        RAISE EXCEPTION 'schema "hierroll" exists and is not owned by a superuser'
            USING ERRCODE = 'insufficient_privilege', HINT = 'Drop or rename that schema.';
    END IF;
END
$$;

GRANT USAGE ON SCHEMA hierroll TO PUBLIC;

