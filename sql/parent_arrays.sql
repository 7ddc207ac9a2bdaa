-- An array of parents stands for each of its elements.
CREATE SCHEMA parent_arrays;
SET search_path = parent_arrays;

-- A diamond under 1. The roots 1, 5 and 6 say "none" in three ways, and 4 repeats a parent.
CREATE TABLE topic (id bigint PRIMARY KEY, parents int[], listed text, posts int);
INSERT INTO topic VALUES (1, NULL, NULL, 1), (2, '{1}', '1', 10), (3, '{1,NULL}', '1', 100), (4, '{2,3,2}', '2,3,2', 1000),
                         (5, '{}', '', 0), (6, '{NULL}', NULL, 0);
SELECT node_id, total_value FROM hierroll.rollup('topic', 'topic', 'posts', parent => 'parents', several_parents => true) ORDER BY 1;
SELECT node_id, path FROM hierroll.flatten('topic', parent => 'parents', several_parents => true) ORDER BY 1, 2;
SELECT count(*) AS problems FROM hierroll.problems('topic', parent => 'parents', several_parents => true);
SELECT node_id, total_value
FROM hierroll.rollup('topic', 'topic', 'posts', parent => $$string_to_array(listed, ',')::bigint[]$$, several_parents => true)
WHERE node_id = '1';

-- With a weight every route counts: 1 + 2 * (10 + 2000) + 2 * (100 + 2000).
SELECT total_value FROM hierroll.rollup('topic', 'topic', 'posts', parent => 'parents', several_parents => true, weight => '2')
WHERE node_id = '1';

CREATE VIEW edge AS SELECT id AS child, parents FROM topic;
SELECT ancestor_id, distance
FROM hierroll.ancestry('topic', edges => 'edge', edge_child => 'child', edge_parent => 'parents', several_parents => true, descendant => '4')
ORDER BY 1;

SELECT * FROM hierroll.flatten('topic', parent => 'parents');
UPDATE topic SET parents = '{1,9}' WHERE id = 2;
SELECT * FROM hierroll.problems('topic', parent => 'parents', several_parents => true);

-- An id that is itself an array has one parent.
CREATE VIEW by_array (id, parent) AS VALUES ('{1}'::int[], NULL::int[]), ('{1,2}', '{1}');
SELECT node_id, parent_id FROM hierroll.flatten('by_array', 'id', 'parent') ORDER BY depth;

-- Seeded random graphs, large enough for the climb by index, against a recursive query.
SELECT setseed(0.14);
CREATE TABLE random_node AS
SELECT id, ARRAY(SELECT 1 + floor(random() * (id - 1))::int FROM generate_series(1, least(id - 1, id % 3 + 1))) AS parents
FROM generate_series(1, 3000) id;
ALTER TABLE random_node ADD PRIMARY KEY (id);
ANALYZE random_node;
CREATE TABLE expected AS
WITH RECURSIVE up (ancestor, descendant) AS (
    SELECT unnest(parents), id FROM random_node WHERE id % 50 = 0
    UNION
    SELECT parent, descendant FROM up JOIN random_node ON id = ancestor, unnest(parents) parent)
TABLE up;
CREATE VIEW climbed AS
SELECT ancestor_id, descendant_id
FROM generate_series(50, 3000, 50) start,
     hierroll.ancestry_as(NULL::int, 'random_node', parent => 'parents', several_parents => true, descendant => start::text);
SELECT count(*) > 1000 AS on_real_rows, (SELECT count(*) FROM ((TABLE expected EXCEPT ALL TABLE climbed) UNION ALL (TABLE climbed EXCEPT ALL TABLE expected)) d) AS differences
FROM expected;

-- Stored and tracked, with facts of their own. The root has every one of them once.
CREATE TABLE post (node int, words int);
INSERT INTO post SELECT id, id FROM random_node;
CALL hierroll.create_hierarchy('graph', 'random_node', parent => 'parents', several_parents => true);
CALL hierroll.add_measure('graph', 'words', 'post', 'words', 'node');
CALL hierroll.track_changes('graph');
CALL hierroll.refresh('graph');
INSERT INTO post VALUES (2999, 5);
CALL hierroll.refresh('graph');
SELECT total_value = (SELECT sum(words) FROM post) AS once_each, (SELECT count(*) FROM hierroll.verify('graph')) AS stale,
       (SELECT mode FROM hierroll.runs WHERE name = 'graph' ORDER BY run DESC LIMIT 1)
FROM graph_summary WHERE node_id = 1;
UPDATE random_node SET parents = parents || 7 WHERE id = 2999;
CALL hierroll.refresh('graph');
SELECT hierroll.is_ancestor('parent_arrays.graph', 7, 2999), (SELECT count(*) FROM hierroll.verify('graph')) AS stale;

SET client_min_messages = warning;
DROP SCHEMA parent_arrays CASCADE;
