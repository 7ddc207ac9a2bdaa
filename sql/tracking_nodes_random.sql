-- Random changes of nodes, edges and facts together, for each shape; see test/lib/random_changes.sql.
CREATE SCHEMA random_nodes;
SET search_path = random_nodes;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/random_changes.sql
\set ECHO all

CREATE TABLE shape (nth serial, name text, arguments text, measures text[], nodes text DEFAULT 'SELECT id, record FROM unit WHERE live',
                    edges text DEFAULT 'SELECT id, parent, weight FROM unit WHERE live', number text DEFAULT '%s');
INSERT INTO shape (name, arguments, measures) VALUES
    ('tree', $$id => 'id', parent => 'parent'$$, '{sum,two_links,record,weighted,customers,highest,latest}'),
    ('ordered', $$id => 'id', parent => 'parent', order_by => 'position DESC'$$, '{array,deals,by_region,lowest,least_deal}');
INSERT INTO shape (name, arguments, measures, edges) VALUES
    ('rooted', $$id => 'id', parent => 'parent', missing_parents => 'root', order_by => 'name'$$, '{sum,weighted,latest,mean_deal}',
     'SELECT id, parent, weight FROM unit WHERE live AND parent IN (SELECT id FROM node)'),
    ('edges', $$id => 'id', edges => 'part', edge_child => 'child', edge_parent => 'parent', order_by => 'position'$$,
     '{two_links,record,highest}', 'TABLE part'),
    ('graph', $$id => 'id', edges => 'part', edge_child => 'child', edge_parent => 'parent', several_parents => true$$,
     '{sum,two_links,customers,deals,latest,least_deal}', 'TABLE part'),
    ('arrays', $$id => 'id', parent => 'parents', several_parents => true$$, '{record,array,weighted,lowest}',
     'SELECT DISTINCT id, unnest(parents), weight FROM unit WHERE live');
INSERT INTO shape (name, arguments, measures, nodes) VALUES
    ('added', $$id => 'id', parent => 'parent', missing_parents => 'add'$$, '{sum,two_links,record,weighted,lowest,highest}',
     'SELECT id, max(record) FROM (SELECT id, record FROM unit WHERE live UNION SELECT parent, NULL FROM unit WHERE live) n
      WHERE id IS NOT NULL GROUP BY id');
INSERT INTO shape (name, arguments, measures, number) VALUES
    ('pairs', $$id => '(company, id)', parent => '(company, parent)', order_by => 'name'$$, '{pairs,best_pair}', $$substring(%s FROM ',(\d+)')::int$$);
-- These measures need only ids, so the node table stands in for the nodes that have not moved.
INSERT INTO shape (name, arguments, measures, edges) VALUES
    ('by_ids', $$id => 'id', parent => 'parent', missing_parents => 'root'$$, '{two_links,array,customers,deals,latest}',
     'SELECT id, parent, weight FROM unit WHERE live AND parent IN (SELECT id FROM node)');

CREATE PROCEDURE exercise_shapes(suffix text, first_seed int, rounds int) LANGUAGE plpgsql AS $$
DECLARE
    s shape;
BEGIN
    FOR s IN TABLE shape ORDER BY nth LOOP
        CALL exercise(s.name || suffix, first_seed + s.nth, s.arguments || ', node_filter => ''live''', s.nodes, s.edges, s.measures, s.number, rounds);
    END LOOP;
END
$$;

-- Tables as small as these are read whole where they lack an index. With indexes, just a part is.
CALL exercise_shapes('_whole', 100, 4);
CALL make_indexes();
CALL exercise_shapes('', 200, 15);

SELECT hierarchy, avg((how LIKE 'incremental%')::int) > 0.8 AS mostly_incremental, avg((nodes_read < nodes)::int) > 0.3 AS often_in_part
FROM outcome WHERE hierarchy NOT LIKE '%whole' GROUP BY 1 ORDER BY 1;
SELECT avg((how LIKE 'incremental%')::int) > 0.8 AS mostly_incremental FROM outcome WHERE hierarchy LIKE '%whole';

DROP SCHEMA random_nodes CASCADE;
