-- is_ancestor, tree, chart, reconcile and drill.
CREATE SCHEMA report;
SET search_path = report;
SET client_encoding = 'UTF8';
SET DateStyle = 'ISO';
\set SHOW_CONTEXT never

-- 1>2>4 and 1>3; the orphaned branch 5>6; the loop 7, 8 with 9 below it.
CREATE TABLE n (id int PRIMARY KEY, parent int, name text, sign int DEFAULT 1);
INSERT INTO n VALUES (1, NULL, 'All'), (2, 1, 'Left'), (3, 1, E'Two\nlines'), (4, 2, '<b>&"é"</b>'), (5, 99, 'Lost'),
    (6, 5, 'Under lost'), (7, 8, 'Seven'), (8, 7, 'Eight'), (9, 8, 'Under loop');
UPDATE n SET sign = -1 WHERE id = 2;
CREATE TABLE f (fact text, a int, b int, amount int, region text);
INSERT INTO f VALUES ('both', 2, 4, 10, 'east'), ('leaf', 4, NULL, 30, 'east'), ('refund', 3, NULL, -8, NULL),
    ('blank', 4, NULL, NULL, 'west'), ('lost', 6, NULL, 3, 'east'), ('looped', 9, NULL, 5, 'west'),
    ('half lost', 6, 1, 1, 'west'), ('unknown', 77, NULL, 100, 'east'), ('loose', NULL, NULL, 1000, 'east');
CALL hierroll.create_hierarchy('h', 'n', parent => 'parent', label => 'name');
CALL hierroll.add_measure('h', 'sum', 'f', 'amount', 'a, b');
CALL hierroll.add_measure('h', 'count', 'f', links => 'a, b', aggregate => 'count');
CALL hierroll.add_measure('h', 'max', 'f', 'amount', 'a, b', aggregate => 'max');
CALL hierroll.add_measure('h', 'regions', 'f', 'region', 'a, b', aggregate => 'count_distinct');
CALL hierroll.add_measure('h', 'signed', 'f', 'amount', 'a', weight => 'sign', fact_filter => 'amount > 0');
CALL hierroll.add_measure('h', 'grouped', 'f', 'amount', 'a, b', group_by => 'region');
SELECT * FROM hierroll.tree('h', 'sum');
SET client_min_messages = error;
CALL hierroll.refresh('h');
RESET client_min_messages;

SELECT a, d, hierroll.is_ancestor('h', a, d), hierroll.is_ancestor('h', a, d, true) AS or_self
FROM (VALUES (1, 4), (4, 1), (2, 3), (2, 2), (5, 6), (8, 9), (8, 8), (42, 42), (NULL, 1)) v (a, d);
SELECT hierroll.is_ancestor('h', '1', '4') AS texts, hierroll.is_ancestor('h', 1::bigint, 4) AS mixed,
       hierroll.is_ancestor('h', 4294967297, 4) AS too_large;
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
SELECT count(*) AS below_root FROM n WHERE hierroll.is_ancestor('h', 1, id);
COMMIT;

SELECT * FROM hierroll.tree('h', 'sum');
SELECT * FROM hierroll.tree('h', 'sum', 2);
SELECT node FROM hierroll.tree('h', 'sum', '1', max_depth => 1);
SELECT node FROM hierroll.tree('h', 'sum', max_depth => 0);
SELECT node, total_value FROM hierroll.tree('h', 'grouped', group_values => '{NULL}');
SET client_encoding = 'LATIN1';
SELECT node, bar FROM hierroll.tree('h', 'sum', 1, 1);
SET client_encoding = 'UTF8';
SELECT * FROM hierroll.tree('h', 'Sum');
SELECT * FROM hierroll.tree('h', 'sum', 42);
SELECT * FROM hierroll.tree('h', 'sum', max_depth => -1);
SELECT * FROM hierroll.tree('h', 'grouped');
SELECT * FROM hierroll.tree('h', 'sum', group_values => '{east}');
BEGIN;
ALTER TABLE h_grouped RENAME region TO area;
SELECT * FROM hierroll.tree('h', 'grouped');
ROLLBACK;

-- The buckets add up to the table: 9 facts, and 1141.
BEGIN READ ONLY;
SELECT * FROM hierroll.reconcile('h', 'sum');
COMMIT;
SELECT m, string_agg(facts || ': ' || COALESCE(value::text, 'none'), ', ') AS buckets
FROM unnest('{count,max,regions,signed,grouped}'::text[]) m, hierroll.reconcile('h', m) GROUP BY m ORDER BY m;
SELECT * FROM hierroll.reconcile('h', 'grouped', '{west}');

SELECT * FROM hierroll.drill('h', 'sum', 2);
SELECT contribution, value, fact->>'fact' AS fact FROM hierroll.drill('h', 'signed', '1');
SELECT contribution, value, fact->>'fact' AS fact FROM hierroll.drill('h', 'grouped', 1, '{east}');
SELECT * FROM hierroll.drill('h', 'sum', 42);
-- The facts behind each stored number give that number.
SELECT count(*) AS numbers,
       count(*) FILTER (WHERE (d.own, d.total) IS DISTINCT FROM (s.node_value, s.total_value)) AS wrong
FROM h_summary s, LATERAL (
    SELECT COALESCE(sum(value) FILTER (WHERE contribution = 'node'), 0) AS own, COALESCE(sum(value), 0) AS total
    FROM hierroll.drill('h', s.measure_type, s.node_id)) d
WHERE s.measure_type <> 'max' AND s.total_value IS NOT NULL;

-- A table has 4 legs of 4 screws, and 2 more screws; a stool has 3 legs.
CREATE TABLE part AS SELECT * FROM (VALUES ('table', NULL, 1), ('stool', NULL, 1), ('leg', 'table', 4), ('leg', 'stool', 3),
    ('screw', 'leg', 4), ('screw', 'table', 2)) v (id, parent, quantity);
CREATE TABLE cost AS SELECT * FROM (VALUES (1, 'screw', 1), (2, 'leg', 10), (2, 'table', 10), (2, 'nothing', 10),
    (NULL, NULL, 20), (NULL, NULL, 30)) v (id, part, amount);
CALL hierroll.create_hierarchy('bom', 'part', 'id', 'parent', several_parents => true);
CALL hierroll.add_measure('bom', 'screws', 'cost', 'amount', 'part', weight => 'quantity', fact_filter => 'id = 1');
CALL hierroll.add_measure('bom', 'once', 'cost', 'amount', 'part', fact_id => 'id');
CALL hierroll.refresh('bom');
SELECT * FROM hierroll.drill('bom', 'screws', 'table');
SELECT * FROM hierroll.drill('bom', 'once', 'table');
SELECT * FROM hierroll.reconcile('bom', 'once') WHERE facts > 0;
-- Each group is rolled up apart, so fact 2 is in both: 1 + 10 + 10. Rows that disagree are an error.
CALL hierroll.add_measure('bom', 'split', 'cost', 'amount', 'part', fact_id => 'id', group_by => 'nullif(part = ''table'', false) AS top');
SELECT sum(value) FROM hierroll.drill('bom', 'split', 'table');
SELECT value FROM hierroll.reconcile('bom', 'split') WHERE bucket = 'placed';
BEGIN;
UPDATE cost SET amount = 11 WHERE part = 'leg';
SELECT * FROM hierroll.reconcile('bom', 'once');
ROLLBACK;
SELECT node, total_value FROM hierroll.tree('bom', 'screws');
SELECT node, total_value FROM hierroll.tree('bom', 'screws', 'stool');
SELECT node, total_value FROM hierroll.tree('bom', 'screws', 'table');

-- The chart. Labels stay text, and the heights of 2 and 3 are as 3 to 1.
CREATE FUNCTION boxes(svg text) RETURNS TABLE (x numeric, height numeric, title text, fill text) LANGUAGE sql AS $$
    SELECT m[1]::numeric, m[2]::numeric, m[3], m[4]
    FROM regexp_matches(svg, '<svg x="([^"]*)"[^>]* height="([^"]*)"><title>([^<]*)</title><rect[^>]* fill="([^"]*)"', 'g') m
$$;
SELECT * FROM boxes(hierroll.chart('h', 'count', 1));
SELECT * FROM boxes(hierroll.chart('h', 'regions', 3));
SELECT substring(hierroll.chart('h', 'grouped', group_values => '{north}') FROM '<text.*') AS empty;

-- A top without a finite total still leaves room for its children. Long fractions are rounded.
CREATE TABLE odd AS SELECT * FROM (VALUES (1, NULL, 'NaN'), (2, 1, 3000.126789), (3, 1, 1000.042263)) v (id, parent, amount);
CALL hierroll.create_hierarchy('odd', 'odd', 'id', 'parent');
CALL hierroll.add_measure('odd', 'm', 'odd', 'amount', 'id');
CALL hierroll.refresh('odd');
SELECT height, title FROM boxes(hierroll.chart('odd', 'm'));

-- Small nodes fold into one box, and deep levels are left out.
CREATE TABLE wide AS SELECT i AS id, CASE WHEN i <= 20 THEN i - 1 ELSE 1 END AS parent,
    CASE WHEN i = 20 THEN 4980 WHEN i > 20 THEN 1 END AS amount FROM generate_series(1, 5000) i;
CALL hierroll.create_hierarchy('w', 'wide', 'id', 'parent', label => 'repeat(''long '', 100)', levels => 0);
CALL hierroll.add_measure('w', 'm', 'wide', 'amount', 'id');
CALL hierroll.refresh('w');
SELECT x, height, right(title, 24) AS title FROM boxes(hierroll.chart('w', 'm')) WHERE x < 300;
SELECT count(*), hierroll.chart('w', 'm') LIKE '%Deeper levels%' AS says_so FROM boxes(hierroll.chart('w', 'm'));

-- More facts than work_mem holds.
SET work_mem = '64kB';
SELECT count(*), sum(value), count(DISTINCT fact->'id') AS facts FROM hierroll.drill('w', 'm', 1);
SELECT hierroll.drill('w', 'm', 1) LIMIT 1;
SELECT * FROM hierroll.reconcile('w', 'm') WHERE facts > 0;
RESET work_mem;

SET client_min_messages = warning;
DO $$ DECLARE n text; BEGIN FOREACH n IN ARRAY '{h,bom,odd,w}'::text[] LOOP CALL hierroll.drop_hierarchy(n); END LOOP; END $$;
DROP SCHEMA report CASCADE;
