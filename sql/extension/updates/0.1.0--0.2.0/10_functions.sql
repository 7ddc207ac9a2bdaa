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
    FOREACH routine IN ARRAY '{flatten,flatten_as,ancestry,ancestry_as,rollup,rollup_as,problems}'::text[] LOOP
        CALL hierroll.append_arguments(('hierroll.' || routine)::pg_catalog.regproc, 'valid_during text DEFAULT NULL');
    END LOOP;
    FOREACH routine IN ARRAY '{rollup,rollup_as}'::text[] LOOP
        CALL hierroll.append_arguments(('hierroll.' || routine)::pg_catalog.regproc, '
            fact_time text DEFAULT NULL, every text DEFAULT NULL, over_time text DEFAULT NULL,
            latest_per text DEFAULT NULL, fiscal_year_starts integer DEFAULT 1, through text DEFAULT NULL,
            as_of text DEFAULT NULL, counterparty text DEFAULT NULL');
    END LOOP;
END
$$;

