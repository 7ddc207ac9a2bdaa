-- What the cases check with. These print nothing unless they fail.
CREATE SCHEMA test;
GRANT USAGE ON SCHEMA test TO PUBLIC;

-- The query's rows, with spaces between them and commas between their columns, must be as given.
CREATE PROCEDURE test.expect(query text, expected text) LANGUAGE plpgsql AS $$
DECLARE
    found text;
BEGIN
    EXECUTE format($q$SELECT coalesce(string_agg(btrim(r::text, '()'), ' '), '') FROM (%s) r$q$, query) INTO found;
    IF found <> expected THEN
        RAISE EXCEPTION '% gave "%", not "%"', query, found, expected;
    END IF;
END
$$;

-- The statement must fail, with a message or hint that matches the pattern.
CREATE PROCEDURE test.expect_error(statement text, pattern text) LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    BEGIN
        EXECUTE statement;
    EXCEPTION WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        IF SQLERRM || ' ' || hint ~ pattern THEN
            RETURN;
        END IF;
        RAISE;
    END;
    RAISE EXCEPTION '% did not fail', statement;
END
$$;
