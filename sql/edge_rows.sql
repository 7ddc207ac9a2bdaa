-- Rows that repeat an edge, give none, or fit two nodes; and totals above a loop.
CREATE SCHEMA edge_rows;
SET search_path = edge_rows;
\pset format unaligned
\pset tuples_only on

CREATE TABLE part (name text PRIMARY KEY, cost int, in_use boolean DEFAULT true);
INSERT INTO part VALUES ('table', 0), ('leg', 0), ('screw', 1);
CREATE TABLE bill (assembly text, component text, quantity int);
CREATE FUNCTION costs(several boolean DEFAULT true, weight text DEFAULT 'quantity', filter text DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', node_id, total_value, nullif(status, 'ok')), ', ' ORDER BY node_id)
        FROM hierroll.rollup('part', 'part', 'cost', weight => weight, node_filter => filter, edges => 'bill',
                             edge_child => 'component', edge_parent => 'assembly', several_parents => several));
CREATE FUNCTION faults(filter text DEFAULT NULL) RETURNS TABLE (problem text, node_id text, detail text) LANGUAGE sql AS $$
    SELECT * FROM hierroll.problems('part', node_filter => filter, edges => 'bill', edge_child => 'component',
                                    edge_parent => 'assembly', several_parents => true) ORDER BY 1, 2 $$;

-- Each line is a route: 4 legs of 4 + 4 + 2 screws.
INSERT INTO bill VALUES ('table', 'leg', 4), ('leg', 'screw', 4), ('leg', 'screw', 4), ('leg', 'screw', 2);
SELECT costs();
SELECT costs(several => false);
SELECT costs(weight => NULL), costs(false, NULL);
SELECT count(*) FROM hierroll.flatten('part', edges => 'bill', edge_child => 'component', edge_parent => 'assembly', several_parents => true);

-- One stored hierarchy serves both kinds of measure, incrementally too.
SET client_min_messages = warning;
CALL hierroll.create_hierarchy('bom', 'part', edges => 'bill', edge_child => 'component', edge_parent => 'assembly', several_parents => true);
CALL hierroll.add_measure('bom', 'weighted', 'part', 'cost', weight => 'quantity');
CALL hierroll.add_measure('bom', 'once', 'part', 'cost');
CALL hierroll.track_changes('bom');
CALL hierroll.refresh('bom');
UPDATE part SET cost = 3 WHERE name = 'screw';
CALL hierroll.refresh('bom');
SELECT mode FROM hierroll.runs WHERE name = 'bom' ORDER BY started_at;
SELECT measure_type, total_value FROM bom_summary WHERE node_id = 'table' ORDER BY 1;
SELECT sum(value) FROM hierroll.drill('bom', 'weighted', 'table');
CALL hierroll.drop_hierarchy('bom');

-- An edge to the node itself, or from a child that is no node, is in no weighted total.
INSERT INTO bill VALUES ('leg', 'leg', 2), ('table', 'glue', 1), ('table', NULL, 1), ('chair', 'seat', 1);
SELECT costs();
SELECT costs(weight => NULL);
SELECT * FROM faults();
-- The run log counts the two nodes above them, after an incremental refresh too.
SET client_min_messages = error;
CALL hierroll.create_hierarchy('gaps', 'part', edges => 'bill', edge_child => 'component', edge_parent => 'assembly', several_parents => true);
CALL hierroll.add_measure('gaps', 'weighted', 'part', 'cost', weight => 'quantity');
CALL hierroll.track_changes('gaps');
CALL hierroll.refresh('gaps');
UPDATE part SET cost = 1 WHERE name = 'screw';
CALL hierroll.refresh('gaps');
SELECT broken_nodes FROM hierroll.runs WHERE name = 'gaps';
CALL hierroll.drop_hierarchy('gaps');
SET client_min_messages = warning;
-- The edges of a node that the filter leaves out are no problem, nor those of another hierarchy.
DELETE FROM bill WHERE assembly = component OR component IS NULL;
UPDATE part SET in_use = false WHERE name = 'screw';
SELECT * FROM faults('in_use');
DELETE FROM bill WHERE component = 'glue';
SELECT costs(filter => 'in_use');
-- Among the nodes' own rows, such an edge marks a root, unless the node has a parent too.
CREATE VIEW line(id, parent, quantity) AS VALUES (1, 1, 1), (2, 1, 4), (2, 2, 3), (3, 2, 1);
SELECT * FROM hierroll.problems('line', 'id', 'parent', several_parents => true);

-- The loop B, C hangs under A. Every node has a way to the root, and E is whole.
DELETE FROM part;
DELETE FROM bill;
INSERT INTO part SELECT name, 1 FROM unnest('{R,A,B,C,D,E}'::text[]) name;
INSERT INTO bill VALUES ('R', 'A'), ('A', 'B'), ('B', 'C'), ('C', 'B'), ('C', 'D'), ('R', 'E'), ('E', 'D');
SELECT costs(weight => NULL);
SELECT DISTINCT node_id, status FROM hierroll.flatten('part', edges => 'bill', edge_child => 'component', edge_parent => 'assembly',
                                                      several_parents => true) WHERE node_id IN ('R', 'A') ORDER BY 1;

-- Ids keep their own equality, however loosely a parent compares.
CREATE TABLE big (id bigint PRIMARY KEY, parent float8, amount int);
INSERT INTO big VALUES (1, NULL, 0), (1234567890123456789, 1, 10), (1234567890123456790, 1, 5);
SELECT node_id, total_value FROM hierroll.rollup('big', 'big', 'amount', parent => 'parent') ORDER BY 1;
CALL hierroll.create_hierarchy('wide', 'big', parent => 'parent');
CALL hierroll.add_measure('wide', 'amount', 'big', 'amount');
CALL hierroll.track_changes('wide');
CALL hierroll.refresh('wide');
UPDATE big SET amount = 6 WHERE amount = 5;
CALL hierroll.refresh('wide');
SELECT node_id, total_value FROM wide_summary ORDER BY 1;
CALL hierroll.drop_hierarchy('wide');
INSERT INTO big VALUES (2, 1234567890123456789, 1);
SELECT FROM hierroll.flatten('big', parent => 'parent');
SELECT * FROM hierroll.problems('big', parent => 'parent');

CREATE TABLE padded (id varchar PRIMARY KEY, parent char(3));
INSERT INTO padded VALUES ('r', NULL), ('a', 'r'), ('a ', 'r');
SELECT quote_literal(node_id), parent_id FROM hierroll.flatten('padded', parent => 'parent') ORDER BY 1;
CREATE VIEW padded_edge(child, parent) AS VALUES ('a'::char(3), 'r');
SELECT FROM hierroll.flatten('padded', edges => 'padded_edge', edge_child => 'child', edge_parent => 'parent');

-- A stand-in for Citus's catalog: its tables are read whole, which shows in the far orphan's warning.
CREATE TABLE spread (id int PRIMARY KEY, parent int);
INSERT INTO spread SELECT i, CASE WHEN i = 5000 THEN -2 ELSE nullif(i / 2, 0) END FROM generate_series(1, 5000) i;
ANALYZE spread;
CREATE VIEW spread_view AS TABLE spread;
SELECT array_agg(ancestor_id ORDER BY distance) FROM hierroll.ancestry('spread_view', 'id', 'parent', descendant => '9');
BEGIN;
SET LOCAL allow_system_table_mods = on;
CREATE TABLE pg_catalog.pg_dist_partition AS SELECT 'spread'::regclass AS logicalrelid;
SELECT array_agg(ancestor_id ORDER BY distance) FROM hierroll.ancestry('spread', 'id', 'parent', descendant => '9');
SELECT array_agg(ancestor_id ORDER BY distance) FROM hierroll.ancestry('spread_view', 'id', 'parent', descendant => '9');
ROLLBACK;

DROP SCHEMA edge_rows CASCADE;
