-- What holds for every table of the extension. This comes after them all.

-- Grants do not stop a member of pg_write_all_data, who could have any expression run as any role.
CREATE FUNCTION hierroll.guard_catalog() RETURNS trigger
    AS 'MODULE_PATHNAME', 'hierroll_guard_catalog' LANGUAGE c;
COMMENT ON FUNCTION hierroll.guard_catalog IS 'the trigger that keeps all but superusers from writing the extension''s tables';

DO $$
DECLARE
    catalog regclass;
BEGIN
    FOR catalog IN SELECT objid FROM pg_catalog.pg_depend JOIN pg_catalog.pg_class c ON c.oid = objid
                   WHERE classid = 'pg_catalog.pg_class'::regclass AND deptype = 'e' AND relkind = 'r'
                     AND relnamespace = 'hierroll'::regnamespace
    LOOP
        EXECUTE pg_catalog.format('CREATE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE ON %s '
                                  'EXECUTE FUNCTION hierroll.guard_catalog()', catalog);
    END LOOP;
END
$$;


-- pg_restore -j loads an extension's tables in any order, whatever their foreign keys. So those of
-- the dumped tables cascade deletes but do not check inserts.
DO $$
DECLARE
    t record;
BEGIN
    FOR t IN SELECT tgrelid::regclass AS dumped, tgname
             FROM pg_catalog.pg_trigger JOIN pg_catalog.pg_extension ON tgrelid = ANY (extconfig)
             WHERE extname = 'hierroll' AND tgfoid = 'pg_catalog."RI_FKey_check_ins"'::regproc
    LOOP
        EXECUTE pg_catalog.format('ALTER TABLE %s DISABLE TRIGGER %I', t.dumped, t.tgname);
    END LOOP;
END
$$;
