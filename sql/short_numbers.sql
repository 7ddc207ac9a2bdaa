-- Where we compute in machine integers, the digits and the scale are those of the server's own numerics.
CREATE SCHEMA short_numbers;
SET search_path = short_numbers;
SET client_min_messages = warning;
SELECT setseed(0.53) AS seeded \gset

-- Each float is a node and its only fact. A maximum keeps the value's own scale.
CREATE TABLE floats (id serial PRIMARY KEY, kind text, f8 float8, f4 float4);
INSERT INTO floats (kind, f8)
SELECT 'any digits', (random() - 0.5) * 10 ^ (i % 40 - 20) FROM generate_series(1, 40000) i
UNION ALL
SELECT 'short', round((random() * 10 ^ (i % 15))::numeric, i % 7) FROM generate_series(1, 20000) i
UNION ALL
-- These have exactly 16 or 7 digits, of which the last is a 5.
SELECT 'ties', floor(10 ^ (digits - places) * (1 + 8 * random())) + (2 * floor(random() * 2 ^ (places - 1)) + 1) / 2 ^ places
FROM unnest('{15, 6}'::int[]) digits, generate_series(1, digits) places, generate_series(1, 300)
UNION ALL
SELECT 'near ties', ((1e14 + floor(random() * 9e14))::int8 || '5e' || -(i % 30))::float8 FROM generate_series(1, 10000) i
UNION ALL
SELECT 'near powers', base ^ power * (1 + step * nudge)
FROM unnest('{2, 10}'::float8[]) base, generate_series(-50, 55) power, generate_series(-8, 8) step, unnest(ARRAY[2 ^ -52, 2 ^ -23]) nudge
UNION ALL
SELECT 'extremes', unnest('{0, -0, NaN, Infinity, -Infinity, 5e-324, 2.2250738585072014e-308, -1.7976931348623157e308, NULL}'::float8[]);
UPDATE floats SET f4 = f8 WHERE abs(f8) BETWEEN 1e-37 AND 1e37 OR f8 IN (0, 'NaN', 'Infinity', '-Infinity');

SELECT kind, count(*) AS floats,
       count(*) FILTER (WHERE r8.node_value::text IS DISTINCT FROM f8::numeric::text) AS wrong_float8,
       count(*) FILTER (WHERE r4.node_value::text IS DISTINCT FROM f4::numeric::text) AS wrong_float4
FROM floats
JOIN hierroll.rollup_as(NULL::int, 'floats', 'floats', 'f8', 'id', 'id', 'id', aggregate => 'max') r8 ON r8.node_id = id
JOIN hierroll.rollup_as(NULL::int, 'floats', 'floats', 'f4', 'id', 'id', 'id', aggregate => 'max') r4 ON r4.node_id = id
GROUP BY 1 ORDER BY 1;

-- A tree of 400 nodes, and facts of up to two nodes. Later facts have more digits, so the sums must move their point.
CREATE TABLE node AS
SELECT i AS id, nullif(floor(random() * i)::int, 0) AS parent, round((random() * 2 - 0.5)::numeric, i % 6) AS share FROM generate_series(1, 400) i;
CREATE TABLE below AS
WITH RECURSIVE down AS (
    SELECT id AS top, id, 1::numeric AS share FROM node
    UNION ALL
    SELECT top, node.id, down.share * node.share FROM down JOIN node ON parent = down.id
) TABLE down;
CREATE TABLE fact AS
SELECT i AS id, ceil(random() * 420)::int AS one, CASE WHEN random() < 0.3 THEN ceil(random() * 400)::int END AS other,
       CASE WHEN i % 20 > 0 THEN round((random() * 2000 - 1000)::numeric, 2)::numeric(8, 2) END AS cents,
       round((random() * 9)::numeric, i / 400 + i % 2) AS rising,
       (i % 3)::numeric(4, 0) * round(1.0, i % 5) AS equal,
       ((random() - 0.3) * 1.3e19)::int8 AS long,
       (10 ^ (random() * 17))::int8 * 0.01 AS spread,
       random() * 10 ^ (i / 400 - 3) AS float
FROM generate_series(1, 4000) i;
ALTER TABLE fact SET (parallel_workers = 2);
CREATE TABLE reached AS
SELECT top, fact.*, top IN (one, other) IS TRUE AS is_own
FROM fact JOIN (SELECT DISTINCT top, fact.id FROM fact JOIN below ON below.id IN (one, other)) pair USING (id);
ANALYZE node, fact, reached;

-- The text of a sum has the scale of all facts, and equal extremes give the larger scale, so those compare as numbers.
CREATE FUNCTION wrong_rows(value text, aggregate text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    found bigint;
BEGIN
    EXECUTE format($query$
        SELECT count(*) FILTER (WHERE (node_value%3$s, child_value%3$s, total_value%3$s) IS DISTINCT FROM (own%3$s, child%3$s, total%3$s))
        FROM hierroll.rollup_as(NULL::int, 'node', 'fact', %1$L, 'one, other', 'id', 'parent', aggregate => %2$L, unplaced => 'ignore')
        RIGHT JOIN (SELECT top, coalesce(%2$s(%1$s::numeric) FILTER (WHERE is_own), %4$s) AS own,
                           coalesce(%2$s(%1$s::numeric) FILTER (WHERE NOT is_own), %4$s) AS child, coalesce(%2$s(%1$s::numeric), %4$s) AS total
                    FROM reached GROUP BY 1) plain ON top = node_id
    $query$, value, aggregate, CASE aggregate WHEN 'avg' THEN '::text' ELSE '' END, CASE aggregate WHEN 'sum' THEN '0' ELSE 'NULL' END) INTO found;
    RETURN found;
END
$$;
CREATE VIEW compared AS
SELECT value, wrong_rows(value, 'sum') AS sum, wrong_rows(value, 'avg') AS avg, wrong_rows(value, 'min') AS min,
       wrong_rows(value, 'max') AS max, wrong_rows(value, 'count') AS count
FROM unnest('{cents, rising, equal, long, spread, float}'::text[]) value;
TABLE compared;

-- Of equal values, the one with the most decimals is shown.
SELECT aggregate, total_value
FROM unnest('{min, max}'::text[]) aggregate,
     hierroll.rollup('node', 'fact', 'equal', '1', 'id', 'parent', aggregate => aggregate)
WHERE node_id = '1';

-- Weighted totals outgrow an integer on their way up.
SELECT value, count(*) AS nodes, count(*) FILTER (WHERE total_value IS DISTINCT FROM plain) AS wrong,
       count(*) FILTER (WHERE scale(total_value) <> greatest(min_scale(plain), scale(node_value))) AS wrong_scale
FROM unnest('{cents, long, spread}'::text[]) value,
     hierroll.rollup_as(NULL::int, 'node', 'fact', value, 'one', 'id', 'parent', weight => 'share', unplaced => 'ignore'),
     LATERAL (SELECT coalesce(sum(share * CASE value WHEN 'cents' THEN cents WHEN 'long' THEN long ELSE spread END), 0) AS plain
              FROM below JOIN fact ON one = below.id WHERE top = node_id) p
GROUP BY 1 ORDER BY 1;

-- Measures of one refresh share links and amounts where they can, and each gives what it gives alone.
CREATE TABLE measure (name, value, links, aggregate, filter) AS
VALUES ('a', 'float', 'one, other', 'sum', NULL), ('b', 'float', 'one, other', 'max', NULL), ('c', 'long', 'one, other', 'avg', NULL),
       ('d', NULL, 'one, other', 'count', NULL), ('e', 'float', 'one', 'sum', NULL), ('f', 'cents', 'other', 'min', 'id % 3 = 0'),
       ('g', 'cents', 'other', 'sum', 'id % 3 = 0'), ('h', 'cents', 'other', 'sum', 'id % 3 = 1'),
       ('i', 'long * 1e30', 'other', 'sum', NULL), ('j', 'long * 1e30', 'other', 'max', NULL),
       ('k', 'equal', 'one, other', 'count_distinct', NULL), ('l', 'cents', 'one, other', 'count_distinct', NULL);
CALL hierroll.create_hierarchy('shared', 'node', 'id', 'parent');
SELECT format('CALL hierroll.add_measure(''shared'', %L, ''fact'', %L, %L, aggregate => %L, fact_filter => %L, unplaced => ''ignore'')',
              name, value, links, aggregate, filter)
FROM measure \gexec
CREATE VIEW shared_compared AS
SELECT count(*) AS rows, count(*) FILTER (WHERE (s.node_value, s.total_value) IS DISTINCT FROM (r.node_value, r.total_value)) AS wrong
FROM measure m
CROSS JOIN hierroll.rollup_as(NULL::int, 'node', 'fact', value, links, 'id', 'parent', aggregate => aggregate, fact_filter => filter, unplaced => 'ignore') r
LEFT JOIN shared_summary s ON (s.measure_type, s.node_id) = (m.name, r.node_id);
CALL hierroll.refresh('shared');
TABLE shared_compared;

-- The same in workers.
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
TABLE compared;
UPDATE fact SET one = other, other = one WHERE id % 2 = 0;
CALL hierroll.refresh('shared');
TABLE shared_compared;

DROP SCHEMA short_numbers CASCADE;
