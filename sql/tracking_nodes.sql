-- Changes of nodes and edges are refreshed incrementally. Each refresh is checked against a full calculation.
CREATE SCHEMA tracking_nodes;
SET search_path = tracking_nodes;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- 1>2>4 and 1>3, with 10@4, 5@3, and 7 on a node 9 that is yet to come, as is the parent of 6.
CREATE TABLE node (id int PRIMARY KEY, parent int, name text, note text, share numeric DEFAULT 1);
CREATE TABLE fact (node int, partner int, amount int);
CREATE INDEX ON node (parent);
CREATE INDEX ON fact (node);
INSERT INTO node (id, parent) VALUES (1, NULL), (2, 1), (3, 1), (4, 2), (6, 9);
INSERT INTO fact VALUES (4, NULL, 10), (3, NULL, 5), (9, NULL, 7), (6, NULL, 1);
CALL hierroll.create_hierarchy('org', 'node', parent => 'parent', label => 'name', attributes => 'note');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node', weight => 'share', unplaced => 'ignore');
CALL hierroll.track_changes('org');
CREATE VIEW totals AS SELECT string_agg(format('%s=%s', node_id, total_value), ' ' ORDER BY node_id) FROM org_summary;
CREATE VIEW last_run AS SELECT unplaced_facts, broken_nodes FROM hierroll.runs ORDER BY run DESC LIMIT 1;
SELECT refreshed();

-- Node 9 adopts the fact and the orphan: its row and 6's, 3 is no leaf, and the totals of 9, 3 and 1.
INSERT INTO node (id, parent) VALUES (9, 3);
SELECT refreshed();
TABLE totals;
TABLE last_run;

-- A label is in the rows of the whole branch, and an attribute in one. A weight changes totals alone.
UPDATE node SET name = 'three' WHERE id = 3;
SELECT refreshed();
UPDATE node SET note = 'top' WHERE id = 1;
SELECT refreshed();
UPDATE node SET share = -2 WHERE id = 9;
SELECT refreshed();
TABLE totals;

-- A move that makes a loop, and one that breaks it.
UPDATE node SET parent = 6 WHERE id = 3;
SELECT refreshed();
TABLE totals;
UPDATE node SET parent = 4 WHERE id = 9;
SELECT refreshed();
TABLE totals;

-- A node goes, and leaves its fact unplaced.
DELETE FROM node WHERE id = 3;
SELECT refreshed();
TABLE last_run;

-- What a full refresh refuses is refused, and nothing is lost.
ALTER TABLE node DROP CONSTRAINT node_pkey;
CREATE INDEX ON node (id);
INSERT INTO node (id, parent) VALUES (4, 1);
SELECT refreshed();
DELETE FROM node WHERE (id, parent) = (4, 2);
SELECT refreshed();
TABLE totals;
DROP VIEW totals;
CALL hierroll.drop_hierarchy('org');

-- In large tables, a missing index is named. Only the measure that needs it is recalculated.
CREATE TABLE big (id int PRIMARY KEY, parent int, position int DEFAULT 0);
CREATE TABLE deal (id int, node int, partners int[], customer text, amount int);
INSERT INTO big SELECT i, nullif(i / 4, 0) FROM generate_series(1, 12000) i;
INSERT INTO deal SELECT i, i, ARRAY[i, 1 + i / 2], 'c' || i % 5000, 1 FROM generate_series(1, 12000) i;
ANALYZE big, deal;
CALL hierroll.create_hierarchy('org', 'big', parent => 'parent', levels => 0);
CALL hierroll.add_measure('org', 'sum', 'deal', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();
INSERT INTO big VALUES (20001, 5000);
SELECT refreshed(), follow_reason();

-- No fact is unplaced, so a new node has none. A move must look.
INSERT INTO big VALUES (20002, 5000);
SELECT refreshed();
UPDATE big SET parent = 7 WHERE id = 1000;
SELECT refreshed(), follow_reason();
UPDATE big SET parent = 8 WHERE id = 1000;
SELECT refreshed();

CALL hierroll.add_measure('org', 'customers', 'deal', 'lower(customer)', 'partners', aggregate => 'count_distinct');
SELECT refreshed();
INSERT INTO deal VALUES (0, 20002, '{20002}', 'C7', 1);
SELECT refreshed(), follow_reason();
UPDATE big SET parent = 9 WHERE id = 1000;
SELECT refreshed(), follow_reason();
UPDATE big SET parent = 10 WHERE id = 1000;
DELETE FROM deal WHERE id = 7;
SELECT split_part(refreshed(), ':', 1);

-- A third of the tree is more than is worth looking up.
UPDATE big SET parent = 3 WHERE id = 2;
SELECT refreshed();
CALL hierroll.drop_hierarchy('org');

-- A chain of new nodes uses up its gaps again and again, and room is made without a full refresh.
CREATE FUNCTION incremental_after(change text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    how text;
BEGIN
    EXECUTE change;
    how := refreshed();
    ASSERT how LIKE 'incremental%', how;
    RETURN true;
END
$$;
DELETE FROM big WHERE id > 200;
CALL hierroll.create_hierarchy('org', 'big', parent => 'parent', levels => 0);
CALL hierroll.track_changes('org');
SELECT refreshed();
SELECT bool_and(incremental_after(format('INSERT INTO big VALUES (%s, %s)', i, i - 1))) FROM generate_series(201, 230) i;

-- So it is for nodes that each come right after the first sibling, be it among the roots.
CALL hierroll.create_hierarchy('org', 'big', parent => 'parent', levels => 0, order_by => 'position, id DESC', replace => true);
INSERT INTO big VALUES (301, 3, -1), (302, NULL, -1);
SELECT refreshed();
SELECT bool_and(incremental_after(format('INSERT INTO big VALUES (%s, 3), (%s, NULL)', i, i + 100))) FROM generate_series(401, 430) i;
SELECT array_agg(node_id) FROM (SELECT node_id FROM org_node WHERE parent_id = 3 ORDER BY sort_order LIMIT 4) first;

-- With several parents, the order takes all the nodes. The measures still follow.
CALL hierroll.create_hierarchy('org', 'big', parent => 'parent', levels => 0, order_by => 'position', several_parents => true, replace => true);
CALL hierroll.add_measure('org', 'sum', 'deal', 'amount', 'node', unplaced => 'ignore');
SELECT refreshed();
UPDATE big SET parent = 5 WHERE id = 200;
SELECT refreshed();
SELECT facts FROM hierroll.runs ORDER BY run DESC LIMIT 1;
CALL hierroll.drop_hierarchy('org');

SET client_min_messages = warning;
DROP SCHEMA tracking_nodes CASCADE;
