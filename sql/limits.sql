-- Deep, tangled and oversized hierarchies; progress notices; the planner's estimates.
CREATE SCHEMA limits;
SET search_path = limits;
SET hierroll.progress_interval = 0;
SET jit = off;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/plans.sql
\set ECHO all

-- A chain of a million: any step that is not linear would never end.
CREATE VIEW chain AS SELECT i AS id, nullif(i - 1, 0) AS parent FROM generate_series(1, 1000000) i;
CREATE VIEW bottom AS SELECT 1000000 AS node, 1 AS amount;
SELECT count(*), min(total_value), max(total_value) FROM hierroll.rollup('chain', 'bottom', 'amount', 'node', 'id', 'parent');
SELECT * FROM hierroll.flatten('chain', 'id', 'parent');
SELECT * FROM hierroll.ancestry('chain', 'id', 'parent');

-- Every fact is also the top's own, so all nodes but the top and the bottom have a child value.
CREATE VIEW shorter_chain AS SELECT i AS id, nullif(i - 1, 0) AS parent FROM generate_series(1, 200000) i;
SELECT count(*) FILTER (WHERE child_value = node_id + 1) AS next_is_lowest, count(child_value)
FROM hierroll.rollup_as(NULL::int, 'shorter_chain', 'shorter_chain', 'id', 'id, 1', 'id', 'parent', aggregate => 'min');

-- One loop through them all.
SELECT status, count(*), count(total_value)
FROM hierroll.rollup('shorter_chain', 'bottom', 'amount', 'node', 'id', 'coalesce(parent, 200000)') GROUP BY 1;

SET hierroll.max_depth = 2;
SELECT max(depth) FROM hierroll.flatten('shorter_chain', 'id', 'parent', node_filter => 'id <= 3');
SELECT max(depth) FROM hierroll.flatten('shorter_chain', 'id', 'parent', node_filter => 'id <= 4');
SELECT count(*) FROM hierroll.ancestry('shorter_chain', 'id', 'parent', descendant => '3');
SELECT count(*) FROM hierroll.ancestry('shorter_chain', 'id', 'parent', descendant => '4');

-- A shortcut to the top leaves the lists of ancestors as long as they were.
CREATE VIEW shortcuts(id, parent) AS VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (3, 1), (4, 1);
SELECT count(*) FROM hierroll.ancestry('shortcuts', 'id', 'parent', several_parents => true, node_filter => 'id <= 3');
SELECT count(*) FROM hierroll.ancestry('shortcuts', 'id', 'parent', several_parents => true);
SELECT count(*) FROM hierroll.flatten('shortcuts', 'id', 'parent', several_parents => true);
RESET hierroll.max_depth;

-- Forty stacked diamonds: 121 nodes, and 2^40 routes from the last.
CREATE VIEW diamonds(id, parent) AS
SELECT 0, NULL UNION ALL
SELECT 3 * i + below, 3 * i + above FROM generate_series(0, 39) i, (VALUES (1, 0), (2, 0), (3, 1), (3, 2)) step(below, above);
SELECT weight, total_value
FROM unnest(ARRAY[NULL, '1']) weight,
     hierroll.rollup('diamonds', 'bottom', 'amount', '120', 'id', 'parent', weight => weight, several_parents => true)
WHERE node_id = '0';
SELECT count(*), max(distance) FROM hierroll.ancestry('diamonds', 'id', 'parent', descendant => '120', several_parents => true);
SELECT * FROM hierroll.flatten('diamonds', 'id', 'parent', several_parents => true);
SET hierroll.max_routes = 1;
SELECT count(*) FROM hierroll.flatten('diamonds', 'id', 'parent', several_parents => true, node_filter => 'id <= 3');
SELECT count(*) FROM hierroll.flatten('diamonds', 'id', 'parent', several_parents => true, node_filter => 'id <= 4');
RESET hierroll.max_routes;

-- A weighted total is exact or refused.
SELECT max(total_value) FROM hierroll.rollup('shorter_chain', 'bottom', 'amount', '200', 'id', 'parent', weight => '3e-100', node_filter => 'id <= 200');

-- Memory follows the pairs of node and group that have facts, and is capped.
SET hierroll.max_memory = '8MB';
CREATE VIEW star AS SELECT i AS id, nullif(1, i) AS parent FROM generate_series(1, 10000) i;
SELECT count(*) FROM hierroll.rollup('star', 'star', 'id', 'id', 'id', 'parent', group_by => 'id');
SELECT count(*) FROM hierroll.rollup('shorter_chain', 'bottom', 'amount', 'node', 'id', 'parent');
SELECT count(*) FROM hierroll.rollup('star', 'shorter_chain', 'id', '1', 'id', 'parent', group_by => 'id');
SELECT count(*) FROM hierroll.rollup('star', 'star', 'repeat(''9'', 5000)::numeric', 'id', 'id', 'parent');
SELECT total_value FROM hierroll.rollup('star', 'shorter_chain', 'id', '2', 'id', 'parent', aggregate => 'count_distinct') WHERE node_id = '1';

-- 1 and -1 have one hash as numerics, and their rows go to disk like any others.
SELECT total_value FROM hierroll.rollup('star', 'shorter_chain', '1.0 - id % 2 * 2', '2', 'id', 'parent', aggregate => 'count_distinct') WHERE node_id = '1';
RESET hierroll.max_memory;

-- A timeout stops work that would take hours.
CREATE VIEW ladder(id, parent) AS
SELECT 0, NULL UNION ALL
SELECT 3 * i + below, 3 * i + above FROM generate_series(0, 60000) i, (VALUES (1, 0), (2, 0), (3, 1), (3, 2)) step(below, above);
\set VERBOSITY terse
SET statement_timeout = '500ms';
SELECT count(*) FROM hierroll.rollup('ladder', 'shorter_chain', 'id', 'id', 'id', 'parent', several_parents => true);
RESET statement_timeout;

-- A slow call says how far it is. The sleep comes just before the one row count that is checked.
CREATE VIEW slow AS SELECT i AS id FROM generate_series(1, 4096) i WHERE i < 4096 OR pg_sleep(0.02)::text = '';
SET hierroll.progress_interval = '10ms';
SELECT count(*) FROM hierroll.problems('slow', 'id', 'id');
SET hierroll.progress_interval = 0;
SELECT count(*) FROM hierroll.problems('slow', 'id', 'id');

-- Estimates follow the tables.
CREATE TABLE account AS SELECT i AS id, i / 2 AS parent, i % 4 AS kind FROM generate_series(1, 5000) i;
CREATE TABLE sale AS SELECT i % 5000 AS account, i % 3 AS month FROM generate_series(1, 20000) i;
ANALYZE account, sale;
SELECT planned_rows('hierroll.' || call) AS estimate, call FROM unnest(ARRAY[
    $$flatten('account')$$, $$flatten_as(NULL::int, 'account', node_filter => 'kind = 1')$$,
    $$ancestry('account')$$, $$ancestry('account', descendant => '9')$$, $$ancestry_as(NULL::int, 'account', ancestor => '1', descendant => '9')$$,
    $$rollup('account', 'sale')$$, $$rollup_as(NULL::int, 'account', 'sale', group_by => 'month')$$]) call;

SET client_min_messages = warning;
DROP SCHEMA limits CASCADE;
