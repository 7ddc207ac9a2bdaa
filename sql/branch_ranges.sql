-- The ranges that index the bridge on a tree, and the pictures that are read from the top down.
CREATE SCHEMA branch_ranges;
SET search_path = branch_ranges;
SET client_min_messages = error;
\pset format unaligned
\pset tuples_only on
\set ECHO none
\i test/lib/plans.sql
\set ECHO all

-- 1>2>4 and 1>3. A walk down and up passes 1 2 4 4 2 3 3 1, a thousand million apart.
CREATE TABLE n (id int PRIMARY KEY, parent int, amount int DEFAULT 1, kind int DEFAULT 0);
INSERT INTO n VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
CALL hierroll.create_hierarchy('h', 'n', parent => 'parent', levels => 0);
CALL hierroll.refresh('h');
SELECT node_id, branch_start / 1000000000, branch_end / 1000000000 FROM h_node ORDER BY 1;

CREATE VIEW wrong_pairs AS
WITH RECURSIVE up AS (
    SELECT id AS ancestor_id, id AS descendant_id, 0 AS distance FROM n
    UNION ALL
    SELECT p.id, descendant_id, distance + 1 FROM up JOIN n ON n.id = ancestor_id JOIN n p ON p.id = n.parent),
ranged AS (SELECT a.node_id, d.node_id FROM h_node a JOIN h_node d ON d.branch_start BETWEEN a.branch_start AND a.branch_end)
SELECT (SELECT count(*) FROM ((TABLE up EXCEPT ALL TABLE h_ancestry) UNION ALL (TABLE h_ancestry EXCEPT ALL TABLE up)) d)
     + (SELECT count(*) FROM (TABLE ranged EXCEPT ALL SELECT ancestor_id, descendant_id FROM up) d) AS count;
CREATE FUNCTION written_after(change text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE change;
    CALL hierroll.refresh('h');
    ASSERT (TABLE wrong_pairs) = 0, change;
    RETURN (SELECT rows_written FROM hierroll.runs ORDER BY run DESC LIMIT 1);
END
$$;

-- The order of the source's rows does not matter, and a change writes no row that it would not anyway.
SELECT written_after('UPDATE n SET amount = 2 WHERE id = 2') = 0 AS reordered,
       written_after('INSERT INTO n VALUES (5, 2)') = 1 AS new_leaf,
       written_after('UPDATE n SET parent = 3 WHERE id = 2') = 4 AS moved_under_a_leaf,
       written_after('UPDATE n SET parent = 1 WHERE id = 4') = 1 AS moved_up,
       written_after('INSERT INTO n VALUES (6, NULL)') = 1 AS new_root,
       written_after('DELETE FROM n WHERE id = 4') = 1 AS removed;

-- Numbers that were spoilt by hand are found and mended.
UPDATE h_node SET branch_start = NULL WHERE node_id = 5;
UPDATE h_node SET branch_end = -1 WHERE node_id = 6;
SELECT problem, node_id FROM hierroll.verify('h') ORDER BY 2;
SELECT written_after('SELECT');

-- A hundred children in turn find room, and a chain that uses up its gap has its neighbours spread.
SELECT sum(written_after(format('INSERT INTO n VALUES (%s, 1)', i))) FROM generate_series(100, 199) i;
SELECT sum(written_after(format('INSERT INTO n VALUES (%s, %s)', i, i - 1))) <@ numrange(81, 800) FROM generate_series(200, 239) i;

-- Random moves, additions and removals. A parent's id is below its child's, or that of no node.
SELECT setseed(0.15);
SELECT count(written_after(format($$
    UPDATE n SET parent = floor(random() * id) WHERE random() < 0.03;
    DELETE FROM n WHERE random() < 0.02;
    INSERT INTO n SELECT i, floor(random() * i) FROM generate_series(1, 240) i WHERE random() < 0.05 ON CONFLICT DO NOTHING$$)))
FROM generate_series(1, 40);
DROP VIEW wrong_pairs;

-- Read by index from the top, a picture is the one that a scan gives, with loops, orphans and groups.
UPDATE n SET amount = random() * 100 - 10, kind = id % 3;
INSERT INTO n VALUES (301, 302), (302, 301), (303, 302), (304, 303);
CALL hierroll.add_measure('h', 'sum', 'n', 'amount', 'id');
CALL hierroll.add_measure('h', 'by kind', 'n', 'amount', 'id', aggregate => 'avg', group_by => 'kind', target => 'h_kind');
CALL hierroll.refresh('h');
CREATE VIEW picture AS
SELECT measure, root, max_depth, hierroll.chart('h', measure, root, max_depth, groups),
       ARRAY(SELECT t::text FROM hierroll.tree('h', measure, root, max_depth, groups) t) AS tree
FROM (VALUES ('sum', NULL), ('by kind', '{1}'::text[])) m (measure, groups),
     (SELECT id::text FROM n WHERE id % 16 = 1 OR id > 300 UNION ALL SELECT NULL) r (root), unnest('{0,2,NULL}'::int[]) max_depth;
CREATE TABLE walked AS TABLE picture;
DROP INDEX h_node_parent_id_idx;
SELECT count(*) > 60, count(*) FILTER (WHERE cardinality(tree) > 3) > 5, count(*) - (SELECT count(*) FROM (TABLE walked INTERSECT TABLE picture) same)
FROM walked;
DROP VIEW picture;

-- A refresh puts the index back. Several parents take a GIN index in place of the ranges, for good.
CREATE VIEW indexes AS SELECT string_agg(substring(indexdef FROM 'USING (.*)'), ', ' ORDER BY indexname) FROM pg_indexes
WHERE schemaname = 'branch_ranges' AND tablename = 'h_node';
CALL hierroll.refresh('h');
TABLE indexes;
CREATE TABLE bridge AS TABLE h_ancestry;
CALL hierroll.create_hierarchy('h', 'n', parent => 'parent', levels => 0, several_parents => true, replace => true);
TABLE indexes;
CALL hierroll.create_hierarchy('h', 'n', parent => 'parent', levels => 0, replace => true);
TABLE indexes;
SELECT count(*) FROM (TABLE bridge EXCEPT TABLE h_ancestry) lost;
CALL hierroll.drop_hierarchy('h');

-- An attribute keeps its name. In a large tree, the pictures fetch few of the rows.
CREATE TABLE big AS SELECT i AS id, i / 8 AS parent, 1 AS branch_start FROM generate_series(1, 40000) i ORDER BY md5(i::text);
CALL hierroll.create_hierarchy('b', 'big', 'id', 'parent', levels => 0, attributes => 'branch_start');
CALL hierroll.add_measure('b', 'm', 'big', '1', 'id');
CALL hierroll.refresh('b');
SELECT count(*) = 1 + 8 + 64, max(branch_start), max(branch_start_) > 1 FROM b_ancestry JOIN b_node ON node_id = descendant_id WHERE ancestor_id = 300;
CREATE FUNCTION rows_read_by(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    before numeric := rows_read('b_node', 'b_summary');
BEGIN
    EXECUTE query;
    RETURN rows_read('b_node', 'b_summary') - before;
END
$$;
CREATE VIEW few_rows AS
SELECT rows_read_by($$SELECT count(*) FROM hierroll.tree('b', 'm', max_depth => 1)$$) < 200 AS top,
       rows_read_by($$SELECT count(*) FROM hierroll.tree('b', 'm', root => 300)$$) < 200 AS branch,
       rows_read_by($$SELECT hierroll.chart('b', 'm')$$) < 10000 AS chart,
       rows_read_by($$SELECT count(*) FROM b_ancestry WHERE ancestor_id IN (300, 301)$$) < 200 AS bridge;
TABLE few_rows;
ANALYZE b_node, b_summary;
TABLE few_rows;
CALL hierroll.drop_hierarchy('b');
DROP SCHEMA branch_ranges CASCADE;
