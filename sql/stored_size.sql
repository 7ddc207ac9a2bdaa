-- Many groups, many ancestors and long values.
CREATE SCHEMA stored_size;
SET search_path = stored_size;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- Six groups, with the many-valued one last and NULLs before it. Each row is found in a few pages.
CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
CREATE TABLE f AS
SELECT 2 AS node, 1 AS amount, 'x'::text AS a, NULL::date AS b, 1.0 AS c, nullif(i % 2, 0) AS d, 'y'::varchar AS e, i
FROM generate_series(1, 6000) i;
UPDATE f SET b = '2025-01-01' WHERE i % 3 = 0;
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent');
CALL hierroll.add_measure('org', 'm', 'f', 'amount', 'node', group_by => 'a, b, c, d, e, i');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
CREATE FUNCTION pages_read() RETURNS numeric
RETURN (SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class WHERE relname LIKE 'org\_m%');
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL jit = off;
SELECT pages_read() AS before \gset
SELECT count(*) FROM org_m_report WHERE share_of_parent = 1;
SELECT pages_read() - :before < 12000 * 10 AS linear;
ANALYZE org_m;
SELECT pages_read() AS before \gset
SELECT count(*) FROM org_m_report WHERE share_of_root = 1;
SELECT pages_read() - :before < 12000 * 10 AS linear;
UPDATE f SET amount = 2, c = 1.00 WHERE i % 25 = 0;
SELECT pages_read() AS before \gset
CALL hierroll.refresh('org');
SELECT pages_read() - :before < 480 * 30 AS linear;
COMMIT;
SELECT mode, rows_written FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1;
SELECT sum(total_value), count(*) FROM org_m WHERE node_id = 1;
CALL hierroll.drop_hierarchy('org');

-- Under a policy the bridge still finds each node's pairs by index.
CREATE ROLE regress_bridge_reader IN ROLE pg_read_all_data;
CREATE TABLE wide AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 2047) i;
CALL hierroll.create_hierarchy('org', 'wide', 'id', 'parent');
CALL hierroll.refresh('org');
ALTER TABLE org_node ENABLE ROW LEVEL SECURITY;
CREATE POLICY upper_levels ON org_node USING (depth < 10);
BEGIN;
SET LOCAL ROLE regress_bridge_reader;
SELECT count(*) FROM org_ancestry;
SELECT sum(pg_stat_get_xact_numscans(indexrelid)) >= 1023 AND sum(pg_stat_get_xact_tuples_returned(indexrelid)) < 30000 AS by_index
FROM pg_index WHERE indrelid = 'org_node'::regclass;
COMMIT;
CALL hierroll.drop_hierarchy('org');
DROP ROLE regress_bridge_reader;

-- A chain of 500 has 124,750 ancestors, which is 24,750 beyond 200 for each node.
CREATE TABLE chain AS SELECT i AS id, nullif(i - 1, 0) AS parent FROM generate_series(1, 500) i;
CALL hierroll.create_hierarchy('org', 'chain', 'id', 'parent', several_parents => true);
SET hierroll.max_ancestors = 24749;
CALL hierroll.refresh('org');

-- Second parents that are ancestors already add none.
INSERT INTO chain SELECT i, 1 FROM generate_series(3, 500) i;
\set VERBOSITY terse
CALL hierroll.refresh('org');
SET hierroll.max_ancestors = 24750;
CALL hierroll.refresh('org');
SELECT sum(cardinality(ancestors)) FROM org_node;
RESET hierroll.max_ancestors;
DELETE FROM chain WHERE id > 2;
INSERT INTO chain SELECT i, i - 1 FROM generate_series(3, 10000) i;
CALL hierroll.refresh('org');
CALL hierroll.drop_hierarchy('org');

-- A value that is too long for an index.
CREATE FUNCTION long_text(pieces int) RETURNS text RETURN (SELECT string_agg(md5(i::text), '') FROM generate_series(1, pieces) i);
CREATE FUNCTION refusal() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    CALL hierroll.refresh('org');
EXCEPTION WHEN program_limit_exceeded THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN SQLERRM || E'\n' || hint;
END
$$;
\pset format unaligned
TRUNCATE f;
INSERT INTO f (node, amount, a) SELECT 2, 1, 'short' FROM generate_series(1, 100);
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent');
CALL hierroll.add_measure('org', 'm', 'f', 'amount', 'node', group_by => 'a');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
INSERT INTO f (node, amount, a) VALUES (2, 5, long_text(100)), (2, 7, long_text(1000));
SELECT refusal() \gset
\echo :refusal
SELECT substring(:'refusal' FROM 'as in: (.* AS a)') AS shorter \gset
CALL hierroll.add_measure('org', 'm', 'f', 'amount', 'node', group_by => :'shorter', replace => true);
CALL hierroll.refresh('org');
SELECT total_value FROM org_m WHERE node_id = 1 ORDER BY 1;
CALL hierroll.drop_hierarchy('org');

CREATE TABLE named AS SELECT * FROM (VALUES (long_text(100), NULL), ('short', long_text(100))) v (id, parent);
CALL hierroll.create_hierarchy('org', 'named', 'id', 'parent', label => 'id');
SELECT refusal();
CALL hierroll.create_hierarchy('org', 'named', 'md5(id)', 'md5(parent)', label => 'id', replace => true);
CREATE INDEX by_label ON org_node (label);
SELECT split_part(refusal(), E'\n', 1);
DROP INDEX by_label;
CALL hierroll.refresh('org');
SELECT depth, length(label) FROM org_node ORDER BY 1;

CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA stored_size CASCADE;
