-- Workers give the same results, with the same rights and snapshot.
CREATE SCHEMA parallel;
SET search_path = parallel;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/reference.sql
\set ECHO all

-- One fact a page or so, and no leader, so that both workers get some and their books are merged.
CREATE TABLE spread (LIKE fact, padding char(700) DEFAULT '') WITH (fillfactor = 10, parallel_workers = 2);
CREATE FUNCTION slowly(id int) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE COST 10000 AS $$
BEGIN
    PERFORM pg_sleep(0.001) WHERE id % 8 = 0;
    RETURN true;
END
$$;
CREATE VIEW shared_out AS SELECT * FROM spread WHERE slowly(id) IS NOT NULL;
CREATE PROCEDURE in_parallel(seed int, facts text, leader boolean) LANGUAGE plpgsql AS $$
BEGIN
    CALL generate(seed, 25, 80, seed % 2 = 1);
    TRUNCATE spread;
    INSERT INTO spread TABLE fact;
    ANALYZE spread;
    PERFORM set_config('parallel_leader_participation', leader::text, true);
    CALL compare_some_rollups(seed, facts, seed % 2 = 1);
END
$$;
SET parallel_setup_cost = 0;
CALL in_parallel(1, 'shared_out', false);
CALL in_parallel(2, 'shared_out', true);
CALL in_parallel(3, 'shared_out', false);
CALL in_parallel(4, 'shared_out', true);
CALL in_parallel(18, 'shared_out', false);
CALL in_parallel(19, 'shared_out', false);
SET max_parallel_workers = 0;
CALL in_parallel(14, 'spread', true);
RESET max_parallel_workers;
SELECT count(*) AS comparisons, min(rows) > 0 AS on_real_rows FROM compared;

-- Each process reads one table, so their sums have different numbers of decimals, or do not fit together.
-- The zeros fill a batch, so that the leader has added its own share before it merges.
CREATE TABLE first_half (amount numeric) WITH (parallel_workers = 0);
CREATE TABLE second_half (amount numeric) WITH (parallel_workers = 0);
CREATE FUNCTION after_a_wait(amount numeric) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE COST 10000
AS 'BEGIN PERFORM pg_sleep(0.02) WHERE amount <> 0; RETURN true; END';
CREATE VIEW halves AS SELECT * FROM first_half WHERE after_a_wait(amount) UNION ALL SELECT * FROM second_half WHERE after_a_wait(amount);
CREATE VIEW fork(id, parent) AS VALUES ('top', NULL), ('left', 'top'), ('right', 'top');
CREATE FUNCTION merged(first numeric, second numeric) RETURNS SETOF numeric LANGUAGE sql AS $$
    TRUNCATE first_half, second_half;
    INSERT INTO first_half SELECT first UNION ALL SELECT 0 FROM generate_series(1, 512);
    INSERT INTO second_half SELECT second UNION ALL SELECT 0 FROM generate_series(1, 512);
    SELECT total_value FROM unnest(ARRAY['''left''', '''left'', ''right''']) links, hierroll.rollup('fork', 'halves', 'amount', links, 'id', 'parent')
    WHERE node_id = 'top';
$$;
SELECT one + other AS sum, array(SELECT merged(one, other) UNION ALL SELECT merged(other, one))::text[] = array_fill((one + other)::text, '{4}') AS merged
FROM (VALUES (7, 0.00001), (9e18, 0.5), (9e18, 9e18), (9e27, 1e-20)) pair(one, other);

-- Keys and groups of any kind reach the workers and come back: all 80 facts are under the top.
SET parallel_leader_participation = off;
SELECT id, group_values, total_value
FROM (VALUES ('id', 'parent', '''left''', '''all'''),
             ('length(id) * 4294967297', 'length(parent) * 4294967297', '4 * 4294967297', '''all'' COLLATE "C"'),
             ('(1.0, id)', '(1, parent)', '(1.00, ''left'')', '(1, ''x''::text), NULL')) k(id, parent, links, group_by),
     hierroll.rollup('fork', 'shared_out', NULL, links, id, parent, aggregate => 'count', group_by => group_by)
WHERE child_value > 0;
RESET parallel_leader_participation;

-- The facts really are folded in workers: this value is 1 in a worker and 0 in the leader.
CREATE FUNCTION in_worker(leader int) RETURNS int LANGUAGE plpgsql PARALLEL SAFE COST 10000
AS 'BEGIN RETURN (pg_backend_pid() <> leader AND current_setting(''hierroll.fold_segment'') <> '''')::int; END';
CREATE VIEW one_node AS SELECT 1 AS id;
CREATE FUNCTION total(value text) RETURNS numeric LANGUAGE sql AS $$
    SELECT total_value FROM hierroll.rollup('one_node', 'spread', value, '1', 'id', 'id')
$$;
SELECT format('in_worker(%s + 0 * id)', pg_backend_pid()) AS in_worker \gset
SET parallel_leader_participation = off;
SELECT total(:'in_worker');
SET max_parallel_workers_per_gather = 0;
SELECT total(:'in_worker');
RESET max_parallel_workers_per_gather;
CREATE FUNCTION unsafe() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 0; END';
SELECT total(:'in_worker' || ' + unsafe()');

-- A refresh uses them too, for measures with different filters in one scan: 80, and 1 + ... + 10.
CALL hierroll.create_hierarchy('divided', 'one_node', 'id', 'id');
CALL hierroll.add_measure('divided', 'in workers', 'spread', :'in_worker', '1');
CALL hierroll.add_measure('divided', 'first ten', 'spread', 'id', '1', fact_filter => 'id <= 10');
CALL hierroll.refresh('divided');
SELECT measure_type, total_value FROM divided_summary ORDER BY 1;
CALL hierroll.drop_hierarchy('divided');

-- They see the transaction's own changes, and the caller's policies.
BEGIN;
DELETE FROM spread WHERE id > 50;
SELECT total(:'in_worker');
ROLLBACK;
CREATE ROLE regress_parallel_reader;
GRANT USAGE ON SCHEMA parallel TO regress_parallel_reader;
GRANT SELECT ON one_node, spread TO regress_parallel_reader;
ALTER TABLE spread ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON spread USING (id <= 30);
SET ROLE regress_parallel_reader;
SELECT total(:'in_worker');
SET hierroll.fold_segment = '1';
RESET ROLE;

-- A worker's error is the call's, and the aggregate is of no use outside a rollup.
\set VERBOSITY terse
SELECT total(:'in_worker' || ' / (id - 7)');
SELECT hierroll.fold_facts(id) FROM spread;
SELECT hierroll.fold_facts(id) FROM one_node;
SELECT total(:'in_worker' || ' + (SELECT length(hierroll.fold_facts(''x''::text, ''y''::text)))');
SELECT total(:'in_worker'), current_setting('hierroll.fold_segment') AS left_behind;

DROP SCHEMA parallel CASCADE;
DROP ROLE regress_parallel_reader;
