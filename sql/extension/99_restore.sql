
-- pg_restore -j loads an extension's tables in any order, whatever their foreign keys. So those of
-- the dumped tables cascade deletes but do not check inserts. This comes after all the tables.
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
