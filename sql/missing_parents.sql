-- What missing_parents does about a parent that has no row, in a column or an edge table.
CREATE SCHEMA missing_parents;
SET search_path = missing_parents, public;
\pset format unaligned
\pset tuples_only on

-- 9 has no row. 0 marks a root.
CREATE TABLE node (id int PRIMARY KEY, parent bigint, name text, share numeric);
INSERT INTO node VALUES (1, 9, 'one', 2), (2, 1, 'two', 1), (3, 9, 'three', 1), (4, 0, 'four', 1);
CREATE TABLE fact (node int, amount int);
INSERT INTO fact VALUES (1, 1), (2, 10), (3, 100), (9, 1000);

SELECT node_id, parent_id, status FROM hierroll.flatten('node', parent => 'parent') ORDER BY 1;
SELECT node_id, parent_id, status FROM hierroll.flatten('node', parent => 'parent', missing_parents => 'root') ORDER BY 1;
SELECT node_id, parent_id, path, status FROM hierroll.flatten('node', parent => 'parent', missing_parents => 'ADD') ORDER BY 1;
SELECT FROM hierroll.flatten('node', parent => 'parent', missing_parents => 'error');
SELECT FROM hierroll.flatten('node', parent => 'parent', missing_parents => 'skip');
SELECT rule, (SELECT count(*) FROM hierroll.problems('node', parent => 'parent', missing_parents => rule))
FROM unnest('{orphan,root,add,error}'::text[]) rule;

-- 'error' refuses a loop too, and passes a whole tree.
SELECT FROM hierroll.flatten('node', parent => 'CASE id WHEN 1 THEN 2 WHEN 2 THEN 1 END', missing_parents => 'error');
SELECT count(*) FROM hierroll.flatten('node', parent => 'nullif(parent, 9)', missing_parents => 'error');

-- The added node takes its facts, in any type: 1111. With weights, 1000 + 2 * 11 + 100.
SELECT link, total_value FROM unnest('{node,node::numeric}'::text[]) link,
    hierroll.rollup('node', 'fact', 'amount', link, parent => 'parent', missing_parents => 'add') WHERE node_id = '9';
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', parent => 'parent', weight => 'share', missing_parents => 'add')
WHERE node_id = '9';
-- It can be named, though an index on the id does not know it.
SET enable_seqscan = off;
SELECT * FROM hierroll.ancestry('node', parent => 'parent', ancestor => '9', missing_parents => 'add') ORDER BY 2;
SELECT * FROM hierroll.ancestry('node', parent => 'parent', descendant => '9', include_self => true, missing_parents => 'add');
RESET enable_seqscan;

-- A parent must be fit to become an id.
SELECT FROM hierroll.flatten('node', parent => 'parent * 10000000000', missing_parents => 'add');
SELECT FROM hierroll.flatten('node', parent => 'parent::float8', missing_parents => 'add');
SELECT FROM hierroll.flatten('node', path_to_root => 'name', missing_parents => 'add');

-- An added node's own edges count: 1 is under 7, and 7 under 8. No node leads up to the edge from 5 to 6.
CREATE VIEW edge(child, parent, share) AS VALUES (1, 7, 2), (7, 8, 3), (5, 6, 1);
SELECT node_id, total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', node_filter => 'id = 1', weight => 'share',
    edges => 'edge', edge_child => 'child', edge_parent => 'parent', missing_parents => 'add') ORDER BY 1;
SELECT node_id, parent_id FROM hierroll.flatten('node', node_filter => 'id = 1',
    edges => 'edge', edge_child => 'child', edge_parent => 'parent', missing_parents => 'root');
-- A table of edges needs no table of nodes.
SELECT node_id, path FROM hierroll.flatten('edge', 'child', 'parent', missing_parents => 'add') ORDER BY 1;

-- Stored, an added node has the parts of its id, its id as the label, and no attributes.
CALL hierroll.create_hierarchy('tree', 'node', id => '(length(name) * 0 + 1, id)', parent => '(1, parent)', label => 'name',
                               attributes => 'share, id AS code', missing_parents => 'add', levels => 0);
CALL hierroll.add_measure('tree', 'amount', 'fact', 'amount', '(1, node)');
CALL hierroll.refresh('tree');
SELECT node_id, parent_id, label, id_1, id, share, code, total_value FROM tree_node JOIN tree_summary USING (node_id) ORDER BY 1;
SELECT count(*) FROM hierroll.verify('tree');
SELECT missing_parents FROM hierroll.hierarchies WHERE name = 'tree';
CALL hierroll.drop_hierarchy('tree');

SET client_min_messages = warning;
DROP SCHEMA missing_parents CASCADE;
