-- Distinct counts, fact ids and groups with more facts than memory holds, alone and in workers.
CREATE SCHEMA many_facts;
SET search_path = many_facts;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/reference.sql
\set ECHO all

-- The rows of one fact lie far apart, and the pauses let every process take some.
CREATE TABLE spread (LIKE fact_link) WITH (parallel_workers = 2);
CREATE FUNCTION slowly(id int) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE COST 10000
AS 'BEGIN PERFORM pg_sleep(0.001); RETURN true; END';
CREATE VIEW link_row AS SELECT * FROM spread WHERE ctid::text NOT LIKE '%,1)' OR slowly(id);
CREATE VIEW fact_row AS SELECT * FROM link_row WHERE link = a;

CREATE PROCEDURE fill(seed int, nodes int, facts int) LANGUAGE plpgsql AS $$
BEGIN
    CALL generate(seed, nodes, facts, seed % 2 = 1);
    UPDATE fact SET b = nullif(b, a), c = nullif(c, a);
    TRUNCATE spread;
    INSERT INTO spread SELECT * FROM fact_link WHERE link IS NOT NULL ORDER BY random();
    ANALYZE spread;
END
$$;

-- Each way of running must give what plain SQL does.
CREATE PROCEDURE compare_ways(what text, arguments text, aggregate text, linked text, grouped boolean) LANGUAGE plpgsql AS $$
DECLARE
    way record;
BEGIN
    SET LOCAL max_parallel_workers_per_gather = 0;
    SET LOCAL work_mem = '16MB';
    EXECUTE format('CREATE TEMP TABLE expected_rows(id, own, child, total, groups) AS %s', true_rollup(aggregate, linked, grouped));
    FOR way IN VALUES (0, '16MB', true), (0, '64kB', true), (2, '64kB', grouped) LOOP
        PERFORM set_config('max_parallel_workers_per_gather', way.column1::text, true), set_config('work_mem', way.column2, true),
                set_config('parallel_leader_participation', way.column3::text, true);
        CALL compare(format('%s, %s', what, way), format($q$
            SELECT node_id, node_value, child_value, total_value, group_values
            FROM hierroll.rollup_as(NULL::int, 'node_with_parent', %s, id => 'id', parent => 'parent', several_parents => true, group_by => %L)$q$,
            arguments, CASE WHEN grouped THEN 'region' END), 'TABLE expected_rows');
    END LOOP;
    DROP TABLE expected_rows;
END
$$;

SET parallel_setup_cost = 0;
DO $$
DECLARE
    seed int;
    value record;
    grouped boolean;
BEGIN
    FOREACH seed IN ARRAY ARRAY[2, 23, 8] LOOP
        CALL fill(seed, CASE seed WHEN 8 THEN 12 ELSE 150 END, 3000);
        grouped := seed <> 2;
        FOR value IN SELECT * FROM (VALUES
            ('few values', 'customer'), ('some values', '%sid %% 70'), ('unique values', '%sid'),
            ('one common value', 'CASE WHEN %1$sid %% 3 = 0 THEN %1$sid ELSE 0 END'),
            ('values that hash alike', '(%1$sid %% 2 - 0.5) * (1 + %1$sid / 2900)'),
            ('long values', 'repeat(''x'', CASE WHEN %1$sid %% 500 = 0 THEN 40000 WHEN %1$sid %% 50 = 0 THEN 2100 ELSE %1$sid %% 9 END) || %1$sid %% 7')
        ) v(name, sql) LOOP
            CALL compare_ways(format('%s, seed %s', value.name, seed),
                format($a$'fact_row', %L, %L, aggregate => 'count_distinct'$a$, format(value.sql, ''), CASE seed WHEN 2 THEN 'a' ELSE 'a, b' END),
                format('count(DISTINCT %s) ', replace(format(value.sql, 'f.'), '%', '%%')) || '%s',
                CASE seed WHEN 2 THEN 'n.id = f.a' ELSE 'n.id IN (f.a, f.b)' END, grouped);
        END LOOP;
        CALL compare_ways(format('fact ids, seed %s', seed), $a$'link_row', 'amount', 'link', fact_id => 'id'$a$,
                          'coalesce(sum(amount) %s, 0)', 'n.id IN (f.a, f.b, f.c)', grouped);
        CALL compare_ways(format('fact ids with distinct values, seed %s', seed),
                          $a$'link_row', 'id % 70', 'link', fact_id => '(id / 9, ''n'' || id % 9)', aggregate => 'count_distinct'$a$,
                          'count(DISTINCT f.id %% 70) %s', 'n.id IN (f.a, f.b, f.c)', grouped);
        CALL compare_ways(format('groups, seed %s', seed), $a$'fact_row', 'amount', 'a, b'$a$, 'coalesce(sum(amount) %s, 0)', 'n.id IN (f.a, f.b)', true);
        CALL compare_ways(format('groups, seed %s', seed), $a$'fact_row', 'amount', 'a', aggregate => 'max'$a$, 'max(amount) %s', 'n.id = f.a', true);
    END LOOP;
END
$$;
SELECT what, count(*) AS comparisons, min(rows) > 10 AS on_real_rows FROM compared GROUP BY 1 ORDER BY 1;

-- These are divided again and again in little memory, and stay off the disk in much. Leaf n has the numbers that leave n when divided by 3.
CREATE VIEW fork(id, parent) AS VALUES (3, NULL), (0, 3), (1, 3), (2, 3);
CREATE TABLE number WITH (parallel_workers = 2) AS SELECT generate_series(1, 420000) AS n;
ANALYZE number;
CREATE FUNCTION totals(memory text, value text, aggregate text, fact_id text) RETURNS numeric[] LANGUAGE sql AS $$
    SELECT set_config('work_mem', memory, true);
    SELECT array_agg(total_value ORDER BY node_id)
    FROM hierroll.rollup('fork', 'number', value, 'n % 3', 'id', 'parent', aggregate => aggregate, fact_id => fact_id);
$$;
SET max_parallel_workers_per_gather = 0;
SELECT memory, totals(memory, 'n / 2', 'count_distinct', NULL) AS halves, totals(memory, 'n % 2', 'sum', 'n % 2') AS two_facts
FROM unnest(ARRAY['64kB', '64MB']) memory;
SELECT count(DISTINCT n / 2) AS halves, sum(DISTINCT n % 2) AS two_facts FROM number GROUP BY ROLLUP (n % 3) ORDER BY n % 3;

-- Rows that repeat do not reach the disk, and the others count against its limit.
SET temp_file_limit = '1MB';
SELECT totals('1MB', 'n % 100', 'count_distinct', NULL);
\set VERBOSITY sqlstate
SELECT totals('1MB', 'n', 'count_distinct', NULL);
\set VERBOSITY terse
RESET temp_file_limit;
RESET max_parallel_workers_per_gather;

-- Workers read all the facts: the value is NULL in the leader.
CREATE FUNCTION in_worker(leader int, n int) RETURNS int LANGUAGE plpgsql PARALLEL SAFE COST 10000
AS 'BEGIN RETURN CASE WHEN pg_backend_pid() <> leader AND current_setting(''hierroll.fold_segment'') <> '''' THEN n END; END';
SET parallel_leader_participation = off;
DELETE FROM number WHERE n > 30000;
SELECT totals('64kB', format('in_worker(%s, n)', pg_backend_pid()), 'count_distinct', NULL),
       totals('64kB', format('in_worker(%s, n)', pg_backend_pid()), 'count', 'n');

-- The checks hold across them, and leave no file behind.
SELECT totals('64kB', 'n', 'sum', 'n % 29999');
SELECT totals('64kB', 'n', 'sum', 'nullif(n, 29999)');
SELECT count(*) AS files FROM pg_ls_dir('base/pgsql_tmp', true, false) f WHERE f LIKE 'pgsql\_tmp' || pg_backend_pid() || '.%';

-- Facts 1 to 9 have a second row, which matches no node. Facts 15,001 and 15,002 have only such rows.
SET client_min_messages = warning;
\set VERBOSITY default
SELECT node_id, total_value
FROM hierroll.rollup('fork', 'number', '1', 'CASE WHEN n <= 15000 THEN 0 ELSE 7 END', 'id', 'parent',
                     fact_id => 'CASE WHEN n <= 15000 THEN n WHEN n <= 15009 THEN n - 15000 ELSE 15001 + n % 2 END')
ORDER BY 1;

SET client_min_messages = error;
DROP SCHEMA many_facts CASCADE;
