-- The argument root of flatten and rollup: worked examples, errors, and what is checked.
CREATE SCHEMA root;
SET search_path = root;
\set ECHO none
\i test/lib/plans.sql
\set ECHO all
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, share numeric DEFAULT 1);
CREATE TABLE fact (node int REFERENCES node, other int, amount numeric, month int);

-- 1 is above 2 and 3, and 2 above 4 and 5. The others make an index worth using.
INSERT INTO node (id, parent) VALUES (1, NULL), (2, 1), (3, 1), (4, 2), (5, 2);
INSERT INTO node (id, parent) SELECT i, CASE WHEN i = 100 THEN 3 ELSE 100 + (i - 101) / 3 END FROM generate_series(100, 9999) i;
INSERT INTO fact VALUES (1, NULL, 0.001, 1), (2, NULL, 1, 1), (4, 5, 10, 1), (5, NULL, 100.5, 2), (3, 4, 1000, 2);
INSERT INTO fact SELECT i, NULL, 0, 3 FROM generate_series(100, 9999) i;
CREATE INDEX ON node (parent);
CREATE INDEX ON fact (node);
CREATE INDEX ON fact (other);
ANALYZE node, fact;

-- Depths and ancestors are those of the whole tree, and the scale is that of the branch's facts.
SELECT * FROM hierroll.flatten('node', root => 2, order_by => 'id DESC');
SELECT * FROM hierroll.flatten_as(NULL::int, 'node', root => '4', include_self => true, root_first => true);
SELECT * FROM hierroll.rollup('node', 'fact', 'amount', root => 2::bigint, order_by => 'id');
SELECT * FROM hierroll.rollup_as(NULL::int, 'node', 'fact', 'amount', 'node, other', root => '2'::varchar, group_by => 'month')
ORDER BY group_values, node_id;
SELECT count(*) FROM hierroll.flatten('node', root => NULL);
SELECT r, (SELECT count(*) FROM hierroll.flatten('node', root => r)) FROM unnest('{1,2,3,5}'::smallint[]) r;
CREATE VIEW branch AS SELECT node_id FROM hierroll.flatten('node', root => '2');
SELECT count(*) FROM branch;

SELECT * FROM hierroll.flatten('node', root => 6);
SELECT * FROM hierroll.rollup('node', 'fact', 'amount', root => 2, node_filter => 'id <> 2');
SELECT * FROM hierroll.flatten('node', root => 'two');
SELECT * FROM hierroll.flatten('node', root => 5000000000);
SELECT * FROM hierroll.flatten('node', root => 2.0);
SELECT * FROM hierroll.rollup('node', 'fact', 'amount', root => ARRAY[2]);

-- Paths, where the root may be an added node and be spelled in any way.
CREATE TABLE post (account text, amount int);
INSERT INTO post VALUES ('Costs:Car:Fuel', 20), ('Costs:Car:Tyres', 10), ('Costs:Food', 7), ('Costs', 1);
SELECT node_id, total_value
FROM hierroll.rollup('post', 'post', 'amount', path_to_root => 'account', separator => ':', root => ':Costs:Car:', order_by => 'amount');

-- A small branch is read by index, and a large one by scan.
CREATE FUNCTION scanned(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    nodes bigint := pg_stat_get_xact_numscans('node'::regclass);
    facts bigint := pg_stat_get_xact_numscans('fact'::regclass);
BEGIN
    EXECUTE 'SELECT count(*) FROM ' || query;
    RETURN concat_ws(' ', CASE WHEN pg_stat_get_xact_numscans('node'::regclass) > nodes THEN 'nodes' END,
                     CASE WHEN pg_stat_get_xact_numscans('fact'::regclass) > facts THEN 'facts' END);
END
$$;
CALL hierroll.create_hierarchy('stored', 'node');
CALL hierroll.add_measure('stored', 'amount', 'fact', 'amount');
SELECT query, scanned(query)
FROM unnest(ARRAY[$$hierroll.flatten('node', root => 2)$$, $$hierroll.ancestry('node', ancestor => '2')$$,
                  $$hierroll.rollup('node', 'fact', 'amount', 'node, other', root => 2)$$, $$hierroll.drill('stored', 'amount', 2)$$,
                  $$hierroll.rollup('node', 'fact', 'amount', root => 3)$$]) query;
CALL hierroll.drop_hierarchy('stored');

SELECT planned_rows($$hierroll.flatten('node', root => '2')$$) AS flatten,
       planned_rows($$hierroll.rollup('node', 'fact', 'amount', root => 2)$$) AS rollup,
       planned_rows($$hierroll.flatten('node', root => NULL)$$) AS whole;

-- Facts that match no node are looked for only on request, and those of other branches are not such.
ALTER TABLE fact DROP CONSTRAINT fact_node_fkey;
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 4, unplaced => 'error');

-- So too beside a branch that is too large for its ids to be listed: 1000 from node 3's own fact.
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 3, unplaced => 'error') WHERE node_id = '3';
INSERT INTO fact VALUES (77, NULL, 7, 1);
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 3, unplaced => 'warn') WHERE node_id = '3';
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 4);
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 4, unplaced => 'warn');
SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 4, unplaced => 'error');

-- Rights and policies hold by index. The reader sees neither node 5 nor the fact of 1.
\set SHOW_CONTEXT never
CREATE ROLE regress_root_reader;
GRANT USAGE ON SCHEMA root TO regress_root_reader;
SET ROLE regress_root_reader;
SELECT * FROM hierroll.flatten('node', root => 2);
RESET ROLE;
GRANT SELECT (id, parent) ON node TO regress_root_reader;
GRANT SELECT (node) ON fact TO regress_root_reader;
SET ROLE regress_root_reader;
SELECT * FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 2);
RESET ROLE;
GRANT SELECT (amount) ON fact TO regress_root_reader;
ALTER TABLE node ENABLE ROW LEVEL SECURITY;
ALTER TABLE fact ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_nodes ON node USING (id <> 5);
CREATE POLICY some_facts ON fact USING (amount <> 1);
SET ROLE regress_root_reader;
SELECT node_id, total_value FROM hierroll.rollup('node', 'fact', 'amount', 'node', root => 2) ORDER BY 1;
SELECT scanned($$hierroll.rollup('node', 'fact', 'amount', 'node', root => 2)$$);
SELECT * FROM hierroll.ancestry('node', ancestor => '2');
SELECT * FROM hierroll.flatten('node', root => 5);
RESET ROLE;

-- Problems elsewhere go unsaid, whichever way the nodes are read. Those of the branch do not.
ALTER TABLE node DROP CONSTRAINT node_pkey CASCADE;
ALTER TABLE node ALTER id DROP NOT NULL;
CREATE INDEX ON node (id);
INSERT INTO node VALUES (NULL, 3, 1), (10, 3, 1), (10, 100, 1), (11, 3, NULL), (20, 19, 1), (21, 20, 1), (30, 31, 1), (31, 30, 1), (32, 31, 1);
CREATE FUNCTION outcome(root int, rule text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT string_agg(concat_ws(' ', node_id, total_value, status), ', ')
            FROM hierroll.rollup('node', 'fact', 'amount', 'node', 'id', 'parent', 'id + 0', weight => 'share',
                                 missing_parents => rule, order_by => 'id', root => root));
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
CREATE VIEW outcomes AS
SELECT root, rule, outcome(root, rule)
FROM (VALUES (2, 'error'), (10, NULL), (11, NULL), (21, NULL), (21, 'error'), (19, 'add'), (31, NULL), (32, 'error')) c(root, rule);
CREATE TABLE by_index AS TABLE outcomes;
TABLE by_index;
DROP INDEX node_parent_idx;
TABLE outcomes EXCEPT TABLE by_index;

-- So do the limits on depth and routes: each level of the ladder doubles them.
CREATE TABLE ladder AS
SELECT 2 * level + a AS id, CASE WHEN level > 1 THEN 2 * level - 2 + b END AS parent
FROM generate_series(1, 60) level, generate_series(0, 1) a, generate_series(0, 1) b
UNION ALL VALUES (200, 4);
SET hierroll.max_depth = 5;
SELECT path FROM hierroll.flatten('ladder', 'id', 'parent', several_parents => true, root => 200) ORDER BY 1;
SELECT path FROM hierroll.flatten('ladder', 'id', 'parent', several_parents => true, root => 100);
RESET hierroll.max_depth;
SELECT path FROM hierroll.flatten('ladder', 'id', 'parent', several_parents => true, root => 100);

SET client_min_messages = warning;
DROP SCHEMA root CASCADE;
DROP ROLE regress_root_reader;
