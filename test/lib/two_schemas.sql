-- The schemas "live" and "box", and a pipeline "p" from the one to the other.
CREATE SCHEMA live;
CREATE SCHEMA box;
SET search_path = box;
CALL hierroll.create_pipeline('p', 'live', 'box');

CREATE PROCEDURE in_both(statements text) LANGUAGE plpgsql SET search_path = live AS $$
BEGIN
    EXECUTE statements;
    SET LOCAL search_path = box;
    EXECUTE statements;
END $$;

CREATE PROCEDURE start_again() LANGUAGE sql AS $$
    CALL hierroll.drop_pipeline('p');
    CALL hierroll.create_pipeline('p', 'live', 'box');
$$;

CREATE VIEW problems AS SELECT object, problem FROM hierroll.validate_pipeline('p') WHERE problem IS NOT NULL;

-- Builds and runs, and tells the counts that are not 0.
CREATE FUNCTION run() RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.build_pipeline('p');
    CALL hierroll.run_pipeline('p');
    RETURN QUERY SELECT concat_ws(', ', name, nullif(inserted, 0) || ' inserted', nullif(updated, 0) || ' updated',
                                  nullif(deleted, 0) || ' deleted', nullif(unchanged, 0) || ' unchanged',
                                  nullif(unresolved, 0) || ' unresolved', nullif(unmatched, 0) || ' unmatched')
                 FROM hierroll.executables WHERE pipeline = 'p';
END $$;
