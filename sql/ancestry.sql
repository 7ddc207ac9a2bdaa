-- hierroll.ancestry: worked examples, broken nodes, and the climb by index.
CREATE SCHEMA ancestry;
SET search_path = ancestry;
\set ECHO none
\i examples/dreamhouse.sql
\set ECHO all

SELECT * FROM hierroll.ancestry('hierarchy_node', path_to_root => 'path_to_root') ORDER BY 1, 2;
SELECT * FROM hierroll.ancestry_as(NULL::int, 'role', ancestor => '20', include_self => true) ORDER BY 3, 2;
SELECT * FROM hierroll.ancestry('role', descendant => '3') ORDER BY 3;
SELECT a, d, (SELECT distance FROM hierroll.ancestry('role', ancestor => a, descendant => d))
FROM (VALUES ('30', '1'), ('1', '30'), ('21', '1'), ('1', '1'), ('404', '1'), ('30', '404')) pair(a, d);
SELECT * FROM hierroll.ancestry('role', descendant => 'three');

-- Whole ids, never substrings or patterns.
CREATE VIEW lookalike(id, parent) AS VALUES ('1', NULL), ('10', NULL), ('5', '10'), ('a_c', NULL), ('a%', NULL), ('abc', NULL), ('x', 'abc');
SELECT * FROM hierroll.ancestry('lookalike', 'id', 'parent') ORDER BY 1;

-- Nodes on a loop are left out; pairs below a loop or a missing parent stay.
CREATE VIEW broken(id, parent) AS VALUES ('A', 'B'), ('B', 'A'), ('C', 'B'), ('D', 'C'), ('X', 'gone'), ('Y', 'X');
SELECT * FROM hierroll.ancestry('broken', 'id', 'parent', include_self => true) ORDER BY 1, 2;

-- Each pair once, at its shortest distance.
CREATE VIEW shortcut(id, parent) AS VALUES ('A', NULL), ('B', 'A'), ('C', 'B'), ('D', 'C'), ('D', 'A');
SELECT * FROM hierroll.ancestry('shortcut', 'id', 'parent', descendant => 'D', several_parents => true) ORDER BY 1;

-- With an index, one chain is found without a scan. Node i is under i / 2, and 20000 and 10000 form a loop.
CREATE TABLE big (id int PRIMARY KEY, parent bigint, company text DEFAULT 'c', UNIQUE (company, id));
INSERT INTO big SELECT i, CASE i WHEN 10000 THEN 20000 ELSE i / 2 END FROM generate_series(1, 40000) i;
CREATE TABLE big_edge AS SELECT id AS child, parent FROM big UNION ALL SELECT 12, 5;
CREATE INDEX ON big_edge (child);
ANALYZE big, big_edge;
BEGIN;
CREATE VIEW scans AS SELECT pg_stat_get_xact_numscans('big'::regclass) + pg_stat_get_xact_numscans('big_edge'::regclass) AS count;
SELECT count AS scans_before FROM scans \gset
SELECT array_agg(ancestor_id ORDER BY distance) FROM hierroll.ancestry('big', parent => 'parent', descendant => '100');
SELECT array_agg(ancestor_id ORDER BY distance) FROM hierroll.ancestry('big', parent => 'parent', descendant => '100', node_filter => 'id <> 6');
SELECT count(*) FROM hierroll.ancestry('big', parent => 'parent', descendant => '40000');
SELECT array_agg(ancestor_id ORDER BY distance) FROM hierroll.ancestry('big', '(company, id)', '(company, parent)', descendant => '(c, 5)');
SELECT array_agg(ancestor_id ORDER BY distance, ancestor_id)
FROM hierroll.ancestry('big', edges => 'big_edge', edge_child => 'child', edge_parent => 'parent', several_parents => true, descendant => '24');
SELECT count - :scans_before AS sequential_scans FROM scans;
COMMIT;

SET client_min_messages = warning;
DROP SCHEMA ancestry CASCADE;
