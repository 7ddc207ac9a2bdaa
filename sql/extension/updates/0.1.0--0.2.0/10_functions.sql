CALL hierroll.append_arguments('hierroll.rollup', 'unplaced text DEFAULT NULL');
CALL hierroll.append_arguments('hierroll.rollup_as', 'unplaced text DEFAULT NULL');

DO $$
DECLARE
    routine text;
BEGIN
    FOREACH routine IN ARRAY '{flatten,flatten_as,ancestry,ancestry_as,rollup,rollup_as,problems}'::text[] LOOP
        CALL hierroll.append_arguments(('hierroll.' || routine)::pg_catalog.regproc,
                                       'missing_parents text DEFAULT NULL, order_by text DEFAULT NULL');
    END LOOP;
    FOREACH routine IN ARRAY '{flatten,flatten_as,rollup,rollup_as}'::text[] LOOP
        CALL hierroll.append_arguments(('hierroll.' || routine)::pg_catalog.regproc, 'root "any" DEFAULT NULL');
    END LOOP;
END
$$;

