-- Shared by the tests of change tracking.

-- Refreshes, checks the result against a full calculation, and says how it was reached.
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

-- Creates the index that the last run gave as its reason for a full refresh.
CREATE FUNCTION follow_reason() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT substring(reason FROM 'CREATE INDEX.*') FROM hierroll.runs ORDER BY run DESC LIMIT 1);
END
$$;
