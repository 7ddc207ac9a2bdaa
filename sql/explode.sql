-- explode: worked examples, and seeded random graphs against a recursive query.
CREATE SCHEMA explode;
SET search_path = explode;
SET jit = off;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/plans.sql
\set ECHO all

-- A table has 4 legs of 4 screws, and 2 more screws; a stool has 3 legs.
CREATE TABLE part AS SELECT * FROM unnest('{table,stool,leg,screw}'::text[]) id;
CREATE TABLE line AS SELECT * FROM (VALUES ('leg', 'table', 4.00), ('leg', 'stool', 3), ('screw', 'leg', 4), ('screw', 'table', 2))
    v (part, assembly, quantity);
\set lines 'edges => ''line'', edge_child => ''part'', edge_parent => ''assembly'''
SELECT * FROM hierroll.explode('part', 'table', 'quantity', 'id', :lines, several_parents => true, order_by => 'id');
SELECT * FROM hierroll.explode('part', 'screw', 'quantity', 'id', :lines, several_parents => true);

-- Without a weight it counts routes.
SELECT * FROM hierroll.explode('part', 'table', id => 'id', :lines, several_parents => true) ORDER BY 1;

-- A repeated row of the edges is a route, and one of the nodes is not. Here the assemblies have no rows.
INSERT INTO line VALUES ('screw', 'leg', 4);
SELECT * FROM hierroll.explode('part', 'stool', 'quantity', 'id', :lines, several_parents => true) ORDER BY 1;
SELECT * FROM hierroll.explode('line', 'stool', 'quantity', 'part', 'assembly', several_parents => true, missing_parents => 'add') ORDER BY 1;
SELECT * FROM hierroll.explode('part', 'leg', 'quantity', 'id', :lines, edge_filter => $$assembly = 'leg'$$);

-- Ownership by paths, and by a composite key.
CREATE TABLE stake AS SELECT * FROM (VALUES ('G:EU', 0.8), ('G:EU:FR', 0.75), ('G:US:TX', 0.5)) v (path, share);
SELECT * FROM hierroll.explode('stake', 'G', 'share', path_to_root => 'path', separator => ':', order_by => 'path DESC');
CREATE TABLE ledger AS SELECT * FROM (VALUES (1, 1, NULL, NULL), (1, 2, 1, -1), (1, 3, 2, -1), (2, 2, 1, 5)) v (company, code, parent, sign);
SELECT * FROM hierroll.explode('ledger', '(1,1)', 'sign', '(company, code)', '(company, parent)') ORDER BY 1;

-- With a history, the lines that hold today count.
CREATE TABLE revision AS SELECT * FROM (VALUES ('leg', 'table', 3, daterange(NULL, '2020-01-01')), ('leg', 'table', 4, daterange('2020-01-01', NULL)),
    ('screw', 'leg', 2, daterange(NULL, NULL)), ('screw', 'table', 9, daterange(NULL, '2020-01-01'))) v (part, assembly, quantity, during);
SELECT * FROM hierroll.explode('part', 'table', 'quantity', 'id', edges => 'revision', edge_child => 'part', edge_parent => 'assembly',
                               several_parents => true, valid_during => 'during');

-- Nothing passes through the loop 3, 4. Node 5 is reached beside it too.
CREATE TABLE looped AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 1), (4, 3), (3, 4), (5, 4), (5, 2)) v (id, parent);
SELECT * FROM hierroll.explode_as(NULL::int, 'looped', 1, '2', 'id', 'parent', several_parents => true) ORDER BY 1;
SELECT * FROM hierroll.explode_as(NULL::int, 'looped', 3, '2', 'id', 'parent', several_parents => true);
SELECT * FROM hierroll.explode('looped', 1, '2', 'id', 'parent', several_parents => true, missing_parents => 'error');

-- Forty stacked diamonds have 2^40 routes, each with eighty weights of 1.5.
CREATE TABLE diamond AS
SELECT 0 AS id, NULL::int AS parent
UNION ALL SELECT 3 * i + c, 3 * i + p FROM generate_series(0, 39) i, (VALUES (1, 0), (2, 0), (3, 1), (3, 2)) v (c, p);
SELECT quantity * 2::numeric ^ 40 = 9::numeric ^ 40 AS is_exact
FROM hierroll.explode('diamond', 0, '1.5', 'id', 'parent', several_parents => true) WHERE is_leaf;

-- Zeros do not pile up, and a quantity is never rounded.
CREATE TABLE chain AS SELECT i AS id, nullif(i - 1, 0) AS parent FROM generate_series(1, 20000) i;
SELECT * FROM hierroll.explode('chain', 1, '-1.00', 'id', 'parent') WHERE is_leaf;
SELECT * FROM hierroll.explode('chain', 1, '1e-100', 'id', 'parent');

SELECT * FROM hierroll.explode('chain', 0, '1', 'id', 'parent');
SELECT * FROM hierroll.explode('chain', NULL, '1', 'id', 'parent');
SELECT * FROM hierroll.explode('chain', 19999, 'nullif(id, 20000)', 'id', 'parent');

-- Random graphs with repeated edges, read whole and then by index. Every assembly also has part 0.
SELECT setseed(0.17);
CREATE TABLE item AS SELECT generate_series(0, 3000) AS id;
CREATE TABLE usage AS
SELECT i AS child, 1 + floor(random() * (i - 1))::int AS parent, round((random() * 6 - 2)::numeric, 2) AS quantity
FROM generate_series(2, 3000) i, generate_series(1, 2);
INSERT INTO usage SELECT child, parent, 0.5 FROM usage WHERE random() < 0.05;
INSERT INTO usage SELECT DISTINCT 0, parent, 3 FROM usage;
CREATE TABLE merged AS SELECT child, parent, sum(quantity) AS quantity FROM usage GROUP BY 1, 2 UNION ALL SELECT 1, NULL, NULL;
CREATE TABLE expected AS
WITH RECURSIVE route (top, id, quantity) AS (
    SELECT id, id, 1::numeric FROM item WHERE id % 89 = 0 AND id > 0
    UNION ALL SELECT top, child, r.quantity * u.quantity FROM route r JOIN usage u ON parent = id)
SELECT top, id, sum(quantity), id NOT IN (SELECT parent FROM usage) AS is_leaf FROM route GROUP BY 1, 2;
CREATE VIEW differences AS
WITH tops AS (SELECT DISTINCT top FROM expected),
     by_edges AS (SELECT * FROM tops, hierroll.explode_as(NULL::int, 'item', top, 'quantity', 'id', edges => 'usage',
                                                          edge_child => 'child', edge_parent => 'parent', several_parents => true)),
     by_rows AS (SELECT * FROM tops, hierroll.explode_as(NULL::int, 'merged', top, 'quantity', 'child', 'parent', several_parents => true))
SELECT (SELECT count(*) > 1500 FROM expected) AS is_large, count(*) AS wrong
FROM ((TABLE by_edges EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE by_edges)
      UNION ALL (TABLE by_rows EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE by_rows)) d;
TABLE differences;
INSERT INTO item SELECT generate_series(3001, 40000);
INSERT INTO usage SELECT 0, id, 1 FROM item WHERE id > 3000;
CREATE INDEX ON item (id);
CREATE INDEX ON usage (child);
CREATE INDEX ON usage (parent);
CREATE INDEX ON merged (child);
CREATE INDEX ON merged (parent);
ANALYZE item, usage, merged;
TABLE differences;

-- The other assemblies of a common part are not read.
BEGIN;
SELECT rows_read('item', 'usage') AS before \gset
SELECT * FROM hierroll.explode('item', 40000, 'quantity', 'id', edges => 'usage', edge_child => 'child', edge_parent => 'parent',
                               several_parents => true) ORDER BY 1;
SELECT rows_read('item', 'usage') - :before < 50 AS by_index;
COMMIT;

SET client_min_messages = warning;
DROP SCHEMA explode CASCADE;
