-- What holds for every table of the extension. This ends the install script and every update
-- script, so it must do no harm when it runs again.
DO $$
DECLARE
    catalog regclass;
    t record;
BEGIN
    -- Grants do not stop a member of pg_write_all_data, who could have any expression run as any role.
    FOR catalog IN SELECT objid FROM pg_catalog.pg_depend JOIN pg_catalog.pg_class c ON c.oid = objid
                   WHERE classid = 'pg_catalog.pg_class'::regclass AND deptype = 'e' AND relkind IN ('r', 'p')
                     AND relnamespace = 'hierroll'::regnamespace
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE OR REPLACE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s '
            'EXECUTE FUNCTION hierroll.guard_catalog()', catalog);
    END LOOP;

    -- pg_restore -j loads an extension's tables in any order, whatever their foreign keys. So those
    -- of the dumped tables cascade deletes but do not check inserts.
    FOR t IN SELECT tgrelid::regclass AS dumped, tgname
             FROM pg_catalog.pg_trigger JOIN pg_catalog.pg_extension ON tgrelid = ANY (extconfig)
             WHERE extname = 'hierroll' AND tgfoid = 'pg_catalog."RI_FKey_check_ins"'::regproc
               AND tgenabled <> 'D'
    LOOP
        EXECUTE pg_catalog.format('ALTER TABLE %s DISABLE TRIGGER %I', t.dumped, t.tgname);
    END LOOP;

    -- These run in everybody's DDL. Whoever installs them may cease to be a superuser, but the first role cannot.
    FOR t IN SELECT o.type, o.identity
             FROM pg_catalog.pg_depend JOIN pg_catalog.pg_extension e ON (e.tableoid, e.oid) = (refclassid, refobjid),
                  pg_catalog.pg_identify_object(classid, objid, 0) o
             WHERE extname = 'hierroll' AND deptype = 'e'
               AND (o.type = 'event trigger' OR (classid, objid) IN (
                    SELECT tableoid, oid FROM pg_catalog.pg_proc WHERE prosecdef
                    AND prorettype IN ('pg_catalog.trigger'::regtype, 'pg_catalog.event_trigger'::regtype)))
    LOOP
        EXECUTE pg_catalog.format('ALTER %s %s OWNER TO %s', t.type, t.identity, 10::regrole);
    END LOOP;
END
$$;
