-- hierroll.flatten: worked examples for parents, paths and edges, roots and broken nodes.
CREATE SCHEMA flatten;
SET search_path = flatten;
\pset null '<null>'
\set ECHO none
\i examples/dreamhouse.sql
\set ECHO all

-- The id and the parent are inferred from the keys.
SELECT * FROM hierroll.flatten('role') ORDER BY node_id::int;
SELECT include_self, root_first, node_id, ancestors, path
FROM (VALUES (false, true), (true, false), (true, true)) o(include_self, root_first),
     hierroll.flatten('role', include_self => include_self, root_first => root_first)
WHERE node_id IN ('1', '30') ORDER BY 1, 2, 3;
SELECT pg_typeof(node_id) AS id, pg_typeof(ancestors) AS ancestors, node_id + parent_id AS sum, ancestors[2], root_id
FROM hierroll.flatten_as(NULL::bigint, 'role') WHERE node_id = 1;

-- In the select list the rows stream, and a limit can stop them.
SELECT hierroll.flatten('role', separator => ' > ') LIMIT 3;
SELECT count(*) FROM hierroll.flatten('role', node_filter => 'false');

-- Paths, however they are spelled, give the same tree.
SELECT node_id, parent_id, path FROM hierroll.flatten('hierarchy_node', path_to_root => 'path_to_root') ORDER BY 1;
CREATE TABLE ledger (id int PRIMARY KEY, name text);
INSERT INTO ledger VALUES
    (1, 'Assets'), (2, ':Assets:Bank:'), (3, 'Assets:"Bank":"A:B"'), (4, 'Assets:Bank:"A:B":12" pipe'),
    (5, 'Assets:Bank:"A:B":"12"" pipe":x'), (6, 'Assets:Banks'), (7, 'Income:Salary'), (8, 'Income:Salary:Bonus'),
    (9, 'Assets:"Best" parts');
SELECT node_id, parent_id, path, status FROM hierroll.flatten('ledger', path_to_root => 'name', separator => ':') ORDER BY 1;

-- A node whose path is only the separator is above the others.
CREATE VIEW folder(path) AS VALUES ('/'), ('/usr/'), ('/usr/lib');
SELECT node_id, parent_id, depth FROM hierroll.flatten('folder', 'path', path_to_root => 'path') ORDER BY depth;

CREATE EXTENSION ltree;
CREATE VIEW topic(path) AS VALUES ('Top'::ltree), ('Top.Science'), ('Top.Science.Physics');
SELECT node_id, ancestors, path FROM hierroll.flatten_as(NULL::ltree, 'topic', 'path', path_to_root => 'path') ORDER BY 1;

-- A path must name its node, and only that node.
CREATE VIEW rails(id, ancestry) AS VALUES (1, NULL), (2, '1'), (3, '1'), (4, '1/2');
SELECT * FROM hierroll.flatten('rails', 'id', path_to_root => 'ancestry');
SELECT * FROM hierroll.flatten('rails', 'id', path_to_root => 'coalesce(ancestry, '''')');
SELECT node_id, path FROM hierroll.flatten('rails', 'id', path_to_root => $$concat_ws('/', ancestry, id)$$) ORDER BY 1;

-- Segments that could be misread are quoted, and the paths read back as the same tree.
CREATE VIEW odd(id, parent) AS VALUES ('a', NULL), ('a/b', NULL), ('b', 'a'), ('c', 'a/b'), ('5" nail', 'c'), ('x:', 'b'), ('y', 'x:');
SELECT node_id, path FROM hierroll.flatten('odd', 'id', 'parent') ORDER BY 1;
CREATE VIEW odd_paths AS SELECT * FROM hierroll.flatten('odd', 'id', 'parent', true, true, separator => '::');
SELECT node_id, o.path, again.parent_id
FROM odd_paths o JOIN hierroll.flatten('odd_paths', 'node_id', path_to_root => 'path', separator => '::') again USING (node_id) ORDER BY 1;

-- Roots: no parent, itself, or a blank or zero that is no node's id. A repeated row is one node.
CREATE VIEW rooted(id, parent) AS VALUES ('1', '1'), ('2', '1'), ('2', '1'), ('7', '0'), ('8', '7'), ('9', ''), ('9', NULL);
SELECT node_id, parent_id, root_id, status FROM hierroll.flatten('rooted', 'id', 'parent') ORDER BY 1;
CREATE VIEW with_zero(id, parent) AS VALUES (0, NULL), (7, 0);
SELECT node_id, parent_id, root_id FROM hierroll.flatten('with_zero', 'id', 'parent') ORDER BY 1;

-- Broken nodes keep their rows.
CREATE VIEW broken(id, parent) AS VALUES ('A', 'B'), ('B', 'A'), ('C', 'B'), ('R', NULL), ('X', 'gone'), ('Y', 'X');
SELECT * FROM hierroll.flatten('broken', 'id', 'parent') ORDER BY 1;

-- A row for each route.
CREATE VIEW diamond(id, parent) AS VALUES ('A', NULL), ('B', 'A'), ('C', 'A'), ('D', 'B'), ('D', 'C'), ('D', 'gone'), ('E', 'D');
SELECT * FROM hierroll.flatten('diamond', 'id', 'parent');
SELECT node_id, parent_id, path, status FROM hierroll.flatten('diamond', 'id', 'parent', several_parents => true) ORDER BY 1, 3;

-- In an edge table, rows without a parent or without a known child say nothing.
CREATE VIEW step(below, above, year) AS VALUES (1, NULL, 2025), (1, 10, 2025), (1, 11, 2024), (10, 30, 2025), (99, 30, 2025), (NULL, 30, 2025);
SELECT node_id, path, is_leaf
FROM hierroll.flatten('role', edges => 'step', edge_child => 'below', edge_parent => 'above', edge_filter => 'year = 2025',
                      node_filter => 'id IN (1, 10, 11, 30)') ORDER BY 1;

-- Long routes outgrow the first buffer, in both directions.
CREATE VIEW chain AS SELECT 'node ' || i AS id, 'node ' || nullif(i - 1, 0) AS parent FROM generate_series(1, 700) i;
SELECT root_first,
       ancestors = array(SELECT 'node ' || i FROM generate_series(1, 699) i ORDER BY CASE WHEN root_first THEN i ELSE -i END) AS ancestors,
       path = '/' || array_to_string(ancestors, '/') AS path
FROM unnest('{f,t}'::bool[]) root_first, hierroll.flatten('chain', 'id', 'parent', root_first => root_first) WHERE node_id = 'node 700';

SET client_min_messages = warning;
DROP SCHEMA flatten CASCADE;
