-- Signs, quantities and shared parts in tree and chart.
CREATE SCHEMA pictures;
SET search_path = pictures;
SET client_encoding = 'UTF8';
SET jit = off;
\set SHOW_CONTEXT never

-- The rows of a chart with bars. Their ends are given as a share of the first bar, which starts at zero.
CREATE FUNCTION bars(svg text) RETURNS TABLE (title text, starts numeric, ends numeric, color text) LANGUAGE sql AS $$
    SELECT m[1], round((m[2]::numeric - first_value(m[2]::numeric) OVER w) / first_value(m[3]::numeric) OVER w, 2),
           round((m[2]::numeric + m[3]::numeric - first_value(m[2]::numeric) OVER w) / first_value(m[3]::numeric) OVER w, 2),
           CASE m[4] WHEN '#2f7fb8' THEN 'blue' WHEN '#d4553f' THEN 'red' END
    FROM regexp_matches(svg, '<g><title>([^<]*)</title><path[^>]*>(?:<rect x="([^"]*)" y="[^"]*" width="([^"]*)" height="[^"]*" fill="([^"]*)")?', 'g')
         WITH ORDINALITY r (m, place)
    WINDOW w AS (ORDER BY place)
$$;
CREATE FUNCTION heading(svg text) RETURNS text
RETURN (SELECT m[1] || ' | ' || m[2] FROM regexp_match(svg, '<text[^>]*>([^<]*)</text><text[^>]*>([^<]*)') m);

-- Profit = Sales - Costs, Sales = Goods - Returns, and Costs = Rent - Rebate + 5 of its own.
CREATE TABLE account AS SELECT * FROM (VALUES ('Profit', NULL, NULL, NULL), ('Sales', 'Profit', 1, NULL), ('Goods', 'Sales', 1, 110),
    ('Returns', 'Sales', -1, 10), ('Costs', 'Profit', -1.0, 5), ('Rent', 'Costs', 1, 60), ('<Rebate>', 'Costs', -1, 15)) v (id, parent, sign, amount);
CALL hierroll.create_hierarchy('h', 'account', 'id', 'parent');
CALL hierroll.add_measure('h', 'actual', 'account', 'amount', weight => 'sign', unit => 'EUR');
CALL hierroll.add_measure('h', 'sized', 'account', 'amount', weight => 'sign', group_by => 'amount > 12 AS large');
CALL hierroll.add_measure('h', 'negated', 'account', 'amount * sign');
CALL hierroll.add_measure('h', 'shared', 'account', 'amount * sign', $$id, CASE id WHEN 'Returns' THEN 'Goods' END$$);
CALL hierroll.add_measure('h', 'mean', 'account', 'amount', aggregate => 'avg');
CALL hierroll.refresh('h');
SELECT node, total_value, bar FROM hierroll.tree('h', 'actual');
SELECT node, total_value, bar FROM hierroll.tree('h', 'sized', 'Costs', group_values => '{t}');
SELECT * FROM bars(hierroll.chart('h', 'actual'));
SELECT * FROM bars(hierroll.chart('h', 'negated', 'Sales'));

-- The returns are linked to the goods too, and count once for the sales.
SELECT * FROM bars(hierroll.chart('h', 'shared', 'Sales'));

-- Averages are no parts, so all start at zero and have no percentage.
SELECT * FROM bars(hierroll.chart('h', 'mean', max_depth => 1));
SELECT heading(hierroll.chart('h', 'actual')) UNION ALL SELECT heading(hierroll.chart('h', 'mean', 'Costs'))
UNION ALL SELECT heading(hierroll.chart('h', 'sized', group_values => '{f}'));

-- The picture in the manual is this statement.
\set ECHO none
\set picture `cat docs/statement.svg`
\set ECHO all
CREATE TABLE line AS SELECT * FROM (VALUES ('Net income', NULL, 1, NULL), ('Gross profit', 'Net income', 1, NULL), ('Sales', 'Gross profit', 1, 4200000),
    ('Returns', 'Gross profit', -1, 130000), ('Cost of sales', 'Gross profit', -1, 1650000), ('Operating expenses', 'Net income', -1, NULL),
    ('Salaries', 'Operating expenses', 1, 980000), ('Rent', 'Operating expenses', 1, 310000), ('Grants', 'Operating expenses', -1, 90000),
    ('Taxes', 'Net income', -1, 305000)) v (id, parent, sign, amount);
CALL hierroll.create_hierarchy('pnl', 'line', 'id', 'parent');
CALL hierroll.add_measure('pnl', 'actual', 'line', 'amount', weight => 'sign', unit => 'EUR');
CALL hierroll.refresh('pnl');
SELECT hierroll.chart('pnl', 'actual') = :'picture' AS is_current;

-- Of 30 children, the 11 smallest share a row. A table has 4 legs of 4 screws and 2 more; a stool has 3 legs.
CREATE TABLE part AS SELECT * FROM (VALUES ('table', NULL, 1), ('stool', NULL, 1), ('leg', 'table', 4), ('leg', 'stool', 3),
    ('screw', 'leg', 4), ('screw', 'table', 2), ('kit', NULL, 1)) v (id, parent, quantity);
INSERT INTO part SELECT 'piece ' || i, 'kit', i FROM generate_series(1, 30) i;
CREATE TABLE price AS SELECT DISTINCT id, CASE WHEN id = 'leg' THEN 10.00 WHEN parent IS NOT NULL THEN 0.25 END AS amount FROM part;
CALL hierroll.create_hierarchy('bom', 'part', 'id', 'parent', several_parents => true);
CALL hierroll.add_measure('bom', 'cost', 'price', 'amount', 'id', weight => 'quantity');
CALL hierroll.refresh('bom');
SELECT node, total_value FROM hierroll.tree('bom', 'cost') WHERE node !~ 'piece';
SELECT * FROM bars(hierroll.chart('bom', 'cost', 'table'));
SELECT * FROM bars(hierroll.chart('bom', 'cost', 'kit')) OFFSET 19;
SET client_encoding = 'LATIN1';
SELECT node, bar FROM hierroll.tree('bom', 'cost', 'stool');
SET client_encoding = 'UTF8';

-- Thirty stacked diamonds have too many routes, so each node is opened once: a row for the root and for each edge.
CREATE TABLE diamond AS
SELECT 0 AS id, NULL::int AS parent
UNION ALL SELECT 3 * i + c, 3 * i + p FROM generate_series(0, 29) i, (VALUES (1, 0), (2, 0), (3, 1), (3, 2)) v (c, p);
CALL hierroll.create_hierarchy('d', 'diamond', 'id', 'parent', several_parents => true);
CALL hierroll.add_measure('d', 'm', 'diamond', '1');
CALL hierroll.refresh('d');
SELECT count(*), count(*) FILTER (WHERE node LIKE '% ...') AS closed FROM hierroll.tree('d', 'm');
SELECT count(*) FROM hierroll.tree('d', 'm', max_depth => 4);

-- A random graph with a root that has a parent too, an orphan and a loop. Each route is a row, with its last weight.
SELECT setseed(0.23);
CREATE TABLE graph AS
SELECT DISTINCT ON (1, 2) i AS id, floor(random() * i)::int + 100 AS parent, ('{1,-1,2,0.5}'::numeric[])[1 + floor(random() * 4)] AS weight
FROM generate_series(1, 60) i, generate_series(1, 2);
UPDATE graph SET id = id + 100;
INSERT INTO graph VALUES (100, NULL, 1), (150, NULL, 1), (200, 999, 1), (140, 200, 3), (201, 202, 1), (202, 201, 1), (203, 202, 1), (145, 203, 3);
CREATE TABLE fact AS SELECT id, floor(random() * 50)::int AS amount FROM generate_series(100, 160) id;
SET client_min_messages = error;
CALL hierroll.create_hierarchy('g', 'graph', 'id', 'parent', several_parents => true, label => '''n'' || id');
CALL hierroll.add_measure('g', 'm', 'fact', 'amount', 'id', weight => 'weight');
CALL hierroll.refresh('g');
CREATE VIEW picture AS
SELECT root, max_depth, hierroll.chart('g', 'm', root, max_depth), ARRAY(SELECT node FROM hierroll.tree('g', 'm', root, max_depth)) AS tree
FROM unnest('{100,103,110,200,203,NULL}'::int[]) root, unnest('{1,3,NULL}'::int[]) max_depth;
CREATE TABLE walked AS TABLE picture;
SELECT max(cardinality(tree)) > 300 AS is_large,
       count(*) FILTER (WHERE ARRAY(SELECT substring(node FROM '[(0-9n].*\d') FROM unnest(tree) node ORDER BY 1) <> ARRAY(
    WITH RECURSIVE route (id, weight, level) AS (
        SELECT root, 1::numeric, 0 WHERE root IS NOT NULL UNION ALL SELECT unnest('{100,150,200,201,202,203}'::int[]), 1, 0 WHERE root IS NULL
        UNION ALL SELECT g.id, g.weight, level + 1 FROM route r JOIN graph g ON parent = r.id AND parent NOT IN (201, 202) WHERE level < coalesce(max_depth, 99))
    SELECT CASE weight WHEN 1 THEN '' WHEN -1 THEN '(-) ' ELSE weight || ' × ' END || 'n' || id FROM route ORDER BY 1)) AS wrong
FROM walked;

-- A scan gives the same pictures as the walk by index.
DROP INDEX g_node_shared;
SELECT count(*) AS different FROM (TABLE walked EXCEPT TABLE picture) d;

DROP VIEW picture;
DO $$ DECLARE n text; BEGIN FOREACH n IN ARRAY '{h,pnl,bom,d,g}'::text[] LOOP CALL hierroll.drop_hierarchy(n); END LOOP; END $$;
DROP SCHEMA pictures CASCADE;
