-- Periods, history and eliminations in every combination, against plain SQL.
CREATE SCHEMA time_random;
SET search_path = time_random;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/dated_reference.sql
\set ECHO all

CREATE TABLE outcome (request request, rows bigint, wrong bigint);

-- With a root, the rows must be those of its branch.
CREATE FUNCTION compare(r request, root int) RETURNS outcome LANGUAGE plpgsql AS $$
DECLARE
    result outcome;
BEGIN
    EXECUTE format($q$
        WITH ours AS (
            SELECT node_id::int, CASE WHEN ($1).grouped THEN group_values[1]::int END AS kind,
                   CASE WHEN ($1).every IS NOT NULL THEN group_values[cardinality(group_values)]::date END AS period,
                   node_value, child_value, total_value
            FROM hierroll.rollup(%s, %s, root => $2)),
        expected AS (
            SELECT * FROM expected_rollup($1) e
            WHERE $2 IS NULL OR node_id IN (SELECT node FROM reach_on($1, NULL) WHERE above = $2))
        SELECT $1, (SELECT count(*) FROM ours), count(*)
        FROM ((TABLE ours EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE ours)) differences
    $q$, shape_arguments(r), measure_arguments(r)) INTO result USING r, root;
    RETURN result;
END
$$;

CREATE PROCEDURE run(seed float8, histories int, with_root boolean) LANGUAGE plpgsql AS $$
DECLARE
    several boolean;
BEGIN
    PERFORM setseed(seed);
    FOR history IN 1..histories LOOP
        several := history % 3 = 0;
        CALL draw_history(messy => history % 2 = 0, several => several);
        DELETE FROM posting;
        CALL add_postings(25);
        FOR request IN 1..8 LOOP
            INSERT INTO outcome SELECT * FROM compare(draw_request(several), CASE WHEN with_root THEN pick(4) END);
        END LOOP;
    END LOOP;
END
$$;

CALL run(0.1, 30, with_root => false);
CALL run(0.2, 10, with_root => true);

-- The same in workers.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
CALL run(0.3, 6, with_root => false);
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
RESET min_parallel_table_scan_size;
RESET parallel_leader_participation;

SELECT count(*) AS calls, sum(rows) > 10000 AS many_rows, sum(wrong) AS wrong FROM outcome;
SELECT * FROM outcome WHERE wrong > 0 LIMIT 10;

DROP SCHEMA time_random CASCADE;
