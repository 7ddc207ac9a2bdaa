-- Paths in tables that are too large to be read whole. Each refresh is checked against a full calculation.
CREATE SCHEMA large_paths;
SET search_path = large_paths;
SET client_min_messages = error;
SET jit = off;
\pset format unaligned
\pset tuples_only on
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all
CREATE VIEW nodes_read AS SELECT nodes FROM hierroll.runs ORDER BY run DESC LIMIT 1;

-- One table is both nodes and facts: 3 regions, 6 cities and 12 shops, each with 1,000 rows.
CREATE TABLE sale (region text, city varchar(20), shop int, amount int);
INSERT INTO sale SELECT 'r' || i % 3, 'c' || i % 6, i % 12, 1 FROM generate_series(1, 12000) i;
ANALYZE sale;
CALL hierroll.create_hierarchy('org', 'sale', path_to_root => 'region, city, shop');
CALL hierroll.add_measure('org', 'amount', 'sale', 'amount');
CALL hierroll.track_changes('org');
SELECT refreshed();

-- A row on a path that is a node needs no index. One on a new path does.
INSERT INTO sale VALUES ('r1', 'c1', 1, 5);
SELECT refreshed();
INSERT INTO sale VALUES ('r1', 'c1', 13, 5);
SELECT refreshed(), follow_reason();

-- A path implies two parents: three nodes and their totals. Rows on all other paths come with it.
INSERT INTO sale VALUES ('West', 'A/B', 1, 7);
SELECT refreshed();
INSERT INTO sale SELECT 'r' || i % 3, 'c' || i % 6, i, 1 FROM generate_series(0, 14) i;
SELECT refreshed();

-- A path keeps its node until its last row goes, and an added node goes with its last descendant.
DELETE FROM sale WHERE amount = 5 AND shop = 1;
SELECT refreshed();
TABLE nodes_read;
DELETE FROM sale WHERE region = 'West';
SELECT refreshed();
UPDATE sale SET region = 'r0' WHERE shop = 14;
SELECT refreshed();
SELECT node_id, is_leaf, total_value FROM org_report WHERE node_id LIKE '%/c2%' ORDER BY node_id COLLATE "C";
CALL hierroll.drop_hierarchy('org');

-- Strings, with a label and a row for the path that has no segments.
CREATE TABLE folder (path text, title text, bytes int DEFAULT 1);
INSERT INTO folder (path) SELECT format('::d%s::e%s::f%s', i % 100, i % 1000, i) FROM generate_series(1, 11000) i UNION ALL VALUES ('::');
ANALYZE folder;
CALL hierroll.create_hierarchy('org', 'folder', path_to_root => 'path', separator => '::', label => 'title', levels => 0);
CALL hierroll.add_measure('org', 'bytes', 'folder', 'bytes');
CALL hierroll.track_changes('org');
SELECT refreshed();
INSERT INTO folder VALUES ('::new::sub');
SELECT refreshed(), follow_reason();

-- The label of d1 is in the rows of its 10 children and 110 grandchildren, and not in those of d10.
INSERT INTO folder VALUES ('::d1', 'One', 0);
SELECT refreshed();
UPDATE folder SET path = replace(path, '::d1::e1::', '::new::e1::') WHERE path LIKE '::d1::e1::%';
SELECT refreshed();
DELETE FROM folder WHERE path = '::d1' OR path LIKE '::new%';
SELECT refreshed();

-- A shorter spelling becomes the id of the nodes that it implies.
INSERT INTO folder VALUES ('d2::e2::g');
SELECT refreshed();
CALL hierroll.drop_hierarchy('org');

-- Nodes that have ids of their own. The parent 1.1 has a child besides the orphans that come before it.
CREATE TABLE item (id int PRIMARY KEY, path text);
INSERT INTO item SELECT i, CASE WHEN i < 200 THEN i::text ELSE format('%s.%s', 2 + i % 198, i) END FROM generate_series(1, 11000) i;
INSERT INTO item VALUES (-1, '1.1'), (-2, '1.1.a.x'), (-3, '1.1.b'), (-4, '1.1.c');
CREATE INDEX ON item (hierroll.path_key(path, '.') text_pattern_ops);
ANALYZE item;
CALL hierroll.create_hierarchy('org', 'item', path_to_root => 'path', separator => '.', levels => 0);
CALL hierroll.track_changes('org');
SELECT refreshed();
DELETE FROM item WHERE id = -3;
SELECT refreshed();
UPDATE item SET path = '1.1.a' WHERE id = -4;
SELECT refreshed();
SELECT node_id, parent_id, is_leaf, status FROM org_node WHERE node_id < 0 ORDER BY 1;

-- What a full refresh refuses is refused.
\set VERBOSITY terse
UPDATE item SET path = '7' WHERE id = -2;
SELECT refreshed();
CALL hierroll.drop_hierarchy('org');

DROP SCHEMA large_paths CASCADE;
