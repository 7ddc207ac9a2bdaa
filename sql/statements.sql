-- value_to_parent, additive_value and the shares in the report views: worked examples.
CREATE SCHEMA statements;
SET search_path = statements;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/plans.sql
\set ECHO all

-- Profit = Sales - Costs, Sales = Goods - Returns, and Costs = Rent - Rebate + 5 of its own. Lost has no root.
CREATE TABLE account (id text PRIMARY KEY, parent text, sign numeric);
INSERT INTO account VALUES ('Profit', NULL, NULL), ('Sales', 'Profit', 1), ('Goods', 'Sales', 1), ('Returns', 'Sales', -1),
    ('Costs', 'Profit', -1.00), ('Rent', 'Costs', 1), ('Rebate', 'Costs', -1), ('Lost', 'gone', -1), ('Stray', 'Lost', -1);
CREATE TABLE posting (account text, other text, amount int, shop text, tags text[]);
INSERT INTO posting VALUES ('Goods', 'Rent', 110, 'a', NULL), ('Returns', NULL, 10, NULL, '{}'), ('Rent', 'Rebate', 60, 'a', NULL),
    ('Rebate', NULL, 15, NULL, NULL), ('Costs', NULL, 5, NULL, '{}'), ('Stray', NULL, 7, 'a', NULL);
SET client_min_messages = error;
CALL hierroll.create_hierarchy('h', 'account', parent => 'parent', levels => 2, attributes => '0 AS weights, 0 AS value_to_parent');
CREATE VIEW my_nodes AS TABLE h_node;
CREATE VIEW my_report AS TABLE h_report;
CALL hierroll.add_measure('h', 'signed', 'posting', 'amount', 'account', weight => 'sign');
CALL hierroll.add_measure('h', 'it''s max', 'posting', 'amount', 'account', aggregate => 'max');
CALL hierroll.add_measure('h', 'shared', 'posting', 'amount', 'account, other');
CALL hierroll.add_measure('h', 'by_tags', 'posting', 'amount', 'account, other', group_by => 'tags');
CALL hierroll.add_measure('h', 'by_shop', 'posting', 'amount', 'account', weight => 'sign', group_by => 'shop AS additive_value');
CALL hierroll.refresh('h');
CREATE VIEW shown AS
SELECT measure_type, node_id, total_value, value_to_parent_, additive_value, share_of_parent::float8, share_of_root::float8
FROM h_report ORDER BY measure_type, label_path COLLATE "C", node_id;
SELECT * FROM shown WHERE measure_type = 'signed';
SELECT node_id, weights, weights_ FROM h_node WHERE node_id IN ('Rebate', 'Stray') ORDER BY 1;

-- A maximum is no part of anything. A fact with two nodes is taken off once where they meet.
SELECT * FROM shown WHERE measure_type <> 'signed' AND node_id IN ('Profit', 'Costs', 'Rent');
SELECT additive_value AS shop, level_2, sum(additive_value_) FROM h_by_shop_report WHERE depth > 0 GROUP BY 1, 2 ORDER BY 1, 2;
SELECT tags, sum(additive_value), max(total_value) FILTER (WHERE depth = 0) AS root FROM h_by_tags_report GROUP BY 1 ORDER BY 1;

-- A refresh of one measure leaves the others' weights with their totals.
CREATE VIEW sums AS
SELECT measure_type, sum(additive_value), max(total_value) FILTER (WHERE depth = 0) AS root FROM h_report GROUP BY 1 ORDER BY 1;
UPDATE account SET sign = 1 WHERE id = 'Rebate';
CALL hierroll.refresh('h', 'by_shop');
SELECT weights_ FROM h_node WHERE node_id = 'Rebate';
TABLE sums;
SELECT relation, node_id FROM hierroll.verify('h') ORDER BY relation::text, 2;
CALL hierroll.refresh('h');

-- Under a policy a row keeps its value. Where that would take the children, one of which may be hidden, there is none.
CREATE ROLE regress_statement_reader IN ROLE pg_read_all_data;
ALTER TABLE h_node ENABLE ROW LEVEL SECURITY;
CREATE POLICY no_rent ON h_node USING (node_id <> 'Rent');
SET ROLE regress_statement_reader;
SELECT * FROM shown WHERE measure_type IN ('signed', 'shared') AND node_id IN ('Costs', 'Rent', 'Rebate');
RESET ROLE;
ALTER TABLE h_node DISABLE ROW LEVEL SECURITY;
ALTER TABLE h_by_tags ENABLE ROW LEVEL SECURITY;
CREATE POLICY no_rent ON h_by_tags USING (node_id <> 'Rent');
SET ROLE regress_statement_reader;
SELECT count(*) AS rows, count(additive_value) AS additive FROM h_by_tags_report;
RESET ROLE;
SELECT count(*) AS rows, count(additive_value) AS additive FROM h_by_tags_report;
DROP ROLE regress_statement_reader;

-- Dropping a measure takes its weights along. Its name may come back as another kind, and so may a replaced one's.
CALL hierroll.drop_measure('h', 'signed');
SELECT count(*) FROM hierroll.verify('h');
CALL hierroll.add_measure('h', 'signed', 'posting', 'amount', 'account');
CALL hierroll.add_measure('h', 'it''s max', 'posting', 'shop', 'account', aggregate => 'count_distinct', replace => true);
CALL hierroll.refresh('h');
TABLE sums;

-- A link becomes an array, so the facts come to have several nodes.
ALTER TABLE posting ALTER account TYPE text[] USING ARRAY[account, other];
CALL hierroll.drop_measure('h', 'by_shop');
CALL hierroll.refresh('h');
TABLE sums;
SELECT count(weights_) FROM h_node;

-- An ordinary measure leaves the view alone, so its readers need not wait.
BEGIN;
CALL hierroll.add_measure('h', 'plain', 'posting', 'amount', 'other');
CALL hierroll.refresh('h');
SELECT count(*) FROM pg_locks WHERE relation = 'h_report'::regclass AND mode = 'AccessExclusiveLock';
COMMIT;

-- A table has 4 legs of 4 screws and 2 more; a stool has 3 legs. A leg costs 10 and a screw 1.
-- Legs go by the stool and screws by the table, so the table's row has the rest of its legs.
CREATE TABLE part AS SELECT * FROM (VALUES ('table', NULL, 1), ('stool', NULL, 1), ('leg', 'table', 4), ('leg', 'stool', 3),
    ('screw', 'leg', 4), ('screw', 'table', 2)) v (id, parent, quantity);
CREATE TABLE price AS SELECT * FROM (VALUES ('screw', 1), ('leg', 10)) v (part, amount);
CALL hierroll.create_hierarchy('bom', 'part', 'id', 'parent', several_parents => true);
CALL hierroll.add_measure('bom', 'cost', 'price', 'amount', 'part', weight => 'quantity');
CALL hierroll.refresh('bom');
SELECT label_path, total_value, value_to_parent, additive_value, ancestors, weights
FROM bom_report JOIN (SELECT node_id, weights FROM bom_node) w USING (node_id) ORDER BY label_path COLLATE "C";

-- The hint turns signs into weights: 100 - 30, without the memo line.
CREATE VIEW signed_line (id, parent, op, amount) AS VALUES (1, NULL, '~', 0), (2, 1, '+', 100), (3, 1, '-', 30), (4, 1, '~', 5);
SELECT * FROM hierroll.rollup('signed_line', 'signed_line', 'amount', NULL, 'id', 'parent', weight => 'op');
SELECT total_value FROM hierroll.rollup('signed_line', 'signed_line', 'amount', NULL, 'id', 'parent',
                                        weight => $$CASE op WHEN '+' THEN 1 WHEN '-' THEN -1 WHEN '~' THEN 0 END$$) WHERE node_id = '1';
DROP VIEW signed_line;

-- A weight may come from the hierarchy's own tables: here the depth, and so 1, 2 and 3.
CREATE TABLE chain AS SELECT i AS id, nullif(i - 1, 0) AS parent FROM generate_series(1, 4) i;
CALL hierroll.create_hierarchy('c', 'chain', 'id', 'parent');
CALL hierroll.add_measure('c', 'm', 'chain', '1', weight => '(SELECT depth FROM c_node WHERE node_id = node.id)');
CALL hierroll.refresh('c');
SELECT node_id, total_value, additive_value FROM c_report ORDER BY 1;

-- A product that no numeric holds is left out, since the totals may not need it.
CALL hierroll.add_measure('c', 'm', 'chain', '1', weight => 'round(1e-1000, 1000) * 1e-1000 * 1e-1000 * 1e-1000 * 1e-1000 * 1e-1000',
                          fact_filter => 'id = 1', replace => true);
CALL hierroll.refresh('c');
SELECT node_id, total_value, trim_scale(additive_value) FROM c_report ORDER BY 1;

-- One node is found by index, whichever columns are selected, and others cost nothing unless they are.
CREATE TABLE big AS SELECT i AS id, nullif(i / 4, 0) AS parent, i % 3 AS kind FROM generate_series(1, 5000) i;
CALL hierroll.create_hierarchy('b', 'big', 'id', 'parent', levels => 0);
CALL hierroll.add_measure('b', 'm', 'big', '1', 'id, parent');
CALL hierroll.add_measure('b', 'g', 'big', '1', 'id, parent', group_by => 'kind');
CALL hierroll.refresh('b');
SET jit = off;
CREATE FUNCTION rows_handled(query text) RETURNS numeric VOLATILE
RETURN (SELECT sum((step->'Actual Rows')::numeric * (step->'Actual Loops')::numeric)
        FROM jsonb_path_query(plan_of(query, with_counts => true), 'strict $.** ? (exists (@."Actual Rows"))') step);
SELECT rows_handled($$SELECT sum(additive_value) FROM b_report WHERE measure_type = 'm'$$) < 200000 AS is_linear_without_statistics;
ANALYZE b_node, b_summary, b_g;
SELECT view, count_in_plan(format('SELECT * FROM %s WHERE node_id = 300', view), 'Seq Scan') AS whole_tables_for_one_node,
       count_in_plan(format('SELECT label, total_value FROM %s', view), 'Relation Name') AS tables_for_totals
FROM unnest('{b_report,b_g_report}'::text[]) view;

-- Statistics that know nothing of a measure or a group do not make the sum quadratic.
UPDATE big SET kind = 7;
CALL hierroll.add_measure('b', 'later', 'big', '1', 'id, parent');
CALL hierroll.add_measure('b', 'later g', 'big', '1', 'id, parent', group_by => 'kind', target => 'b_g');
CALL hierroll.refresh('b');
SELECT rows_handled($$SELECT sum(additive_value) FROM b_report WHERE measure_type = 'later'$$) < 200000 AS summary,
       rows_handled($$SELECT sum(additive_value) FROM b_g_report WHERE measure_type = 'later g' AND kind = 7$$) < 200000 AS grouped;

DROP VIEW my_nodes, my_report, shown, sums;
DO $$ DECLARE n text; BEGIN FOREACH n IN ARRAY '{h,bom,c,b}'::text[] LOOP CALL hierroll.drop_hierarchy(n); END LOOP; END $$;
DROP SCHEMA statements CASCADE;
