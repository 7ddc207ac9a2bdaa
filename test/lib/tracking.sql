-- Shared by the tests of change tracking. Refreshes, checks the result against a full calculation,
-- and says how it was reached.
CREATE FUNCTION refreshed(hierarchy text DEFAULT 'org') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    wrong record;
BEGIN
    CALL hierroll.refresh(hierarchy);
    FOR wrong IN SELECT * FROM hierroll.verify(hierarchy) LOOP
        RAISE EXCEPTION 'the refresh left a wrong row: %', wrong;
    END LOOP;
    RETURN (SELECT mode || ': ' || coalesce(reason, rows_written || ' rows written')
            FROM hierroll.runs WHERE name = hierarchy ORDER BY run DESC LIMIT 1);
END
$$;
