-- reconcile, unplaced and drill against plain SQL, alone and in parallel workers.
CREATE SCHEMA report_random;
SET search_path = report_random;
SET client_min_messages = error;
SET jit = off;

CREATE FUNCTION pick(seed int, salt int, n int) RETURNS int IMMUTABLE RETURN 1 + (hashint4extended(seed, salt) & 2147483647) % n;

-- Nodes 1 to 40 reach a root, 41 to 45 are orphans, 46 to 50 are on or below a loop, and 51 to 60 do not exist.
CREATE TABLE node AS
SELECT i AS id, CASE WHEN i = 1 THEN NULL WHEN i <= 40 THEN i / 2 WHEN i = 41 THEN 99 WHEN i = 46 THEN 47 ELSE i - 1 END AS parent_id
FROM generate_series(1, 50) i;

-- The rows of one deal have one amount. A row may lack a deal if it has no amount or no node.
CREATE TABLE fact AS
SELECT i AS id, 'gone' AS dropped, CASE WHEN pick(i, 5, 3) > 1 OR (amount IS NOT NULL AND least(a, b) <= 50) THEN deal END AS deal,
       a, b, amount, (amount / 4)::float8 AS ratio, nullif(pick(i, 6, 3), 3) AS region,
       CASE WHEN i % 500 = 0 THEN (SELECT string_agg(md5((i + n)::text), '') FROM generate_series(1, 400) n) END AS note
FROM generate_series(1, 6000) i,
     LATERAL (SELECT pick(i, 1, 3000) AS deal, CASE WHEN pick(i, 2, 4) > 1 THEN pick(i, 3, 60) END AS a,
                     CASE WHEN pick(i, 7, 3) = 1 THEN pick(i, 4, 60) END AS b) links,
     LATERAL (SELECT CASE WHEN deal % 10 > 0 THEN (pick(deal, 8, 2000) / 4.0)::numeric(8, 2) END AS amount) amounts;
ALTER TABLE fact DROP dropped;
ANALYZE node, fact;

CREATE TABLE measure AS
SELECT concat_ws(' ', aggregate, value, fact_id) AS name, *
FROM (VALUES ('sum', 'amount'), ('sum', 'ratio'), ('count', 'amount'), ('count', NULL), ('min', 'amount'), ('max', 'ratio'),
             ('avg', 'amount'), ('count_distinct', 'amount')) v(aggregate, value),
     (VALUES (NULL), ('deal')) f(fact_id)
WHERE value IS NOT NULL OR fact_id IS NULL;

CALL hierroll.create_hierarchy('h', 'node', 'id', 'parent_id');
DO $$
DECLARE
    m measure;
BEGIN
    FOR m IN TABLE measure LOOP
        CALL hierroll.add_measure('h', m.name, 'fact', m.value, 'a, b', aggregate => m.aggregate, fact_id => m.fact_id,
                                  fact_filter => 'id % 7 > 0', group_by => 'region', target => replace(m.name, ' ', '_'));
    END LOOP;
END
$$;

-- Each fact once, with the best place of any of its rows. The branch of node 5 is 5, 10, 11, 20 to 23, and 40.
CREATE FUNCTION place(node int) RETURNS int IMMUTABLE
RETURN CASE WHEN node IS NULL THEN 7 WHEN node = 5 THEN 1 WHEN node IN (10, 11, 20, 21, 22, 23, 40) THEN 2 WHEN node <= 40 THEN 3
            WHEN node <= 45 THEN 5 WHEN node <= 50 THEN 4 ELSE 6 END;
CREATE TABLE whole_fact AS
SELECT name, aggregate, region, min(least(place(a), place(b))) AS place,
       (ARRAY['placed', 'placed', 'placed', 'cycle', 'orphan', 'unknown record', 'no link'])[min(least(place(a), place(b)))] AS bucket,
       min(CASE value WHEN 'amount' THEN amount WHEN 'ratio' THEN ratio::numeric ELSE 1 END) AS value
FROM measure, fact WHERE id % 7 > 0
GROUP BY name, aggregate, region, CASE WHEN fact_id IS NULL OR deal IS NULL THEN -id ELSE deal END;

CREATE VIEW by_hand AS
SELECT 'reconcile' AS report, name, CASE WHEN grouping(region) = 1 THEN 'all' ELSE region::text END AS region, bucket, count(*) AS facts,
       round(CASE aggregate WHEN 'sum' THEN sum(value) WHEN 'count' THEN count(value) WHEN 'min' THEN min(value) WHEN 'max' THEN max(value)
                            WHEN 'avg' THEN avg(value) ELSE count(DISTINCT value) END, 10) AS value
FROM whole_fact GROUP BY name, aggregate, bucket, ROLLUP (whole_fact.region) HAVING grouping(region) = 1 OR whole_fact.region = 1
UNION ALL
SELECT CASE WHEN place <= 2 THEN 'drill' ELSE 'unplaced' END, name, 'all',
       CASE place WHEN 1 THEN 'node' WHEN 2 THEN 'child' ELSE bucket END, count(*),
       CASE aggregate WHEN 'count' THEN count(value) WHEN 'count_distinct' THEN NULL ELSE sum(value) END
FROM whole_fact WHERE place <> 3 GROUP BY name, aggregate, place, bucket;

CREATE VIEW ours AS
SELECT 'reconcile' AS report, name, region, bucket, facts, round(r.value, 10) AS value
FROM measure, (VALUES ('all', NULL::text[]), ('1', '{1}')) g(region, picked), hierroll.reconcile('h', name, picked) r
UNION ALL
SELECT 'unplaced', name, 'all', bucket, count(*), sum(u.value) FILTER (WHERE aggregate <> 'count_distinct')
FROM measure, hierroll.unplaced('h', name) u GROUP BY name, bucket
UNION ALL
SELECT 'drill', name, 'all', contribution, count(*), sum(d.value) FILTER (WHERE aggregate <> 'count_distinct')
FROM measure, hierroll.drill('h', name, 5) d GROUP BY name, contribution;

CREATE VIEW comparison AS
SELECT report, count(*) AS rows, count(*) FILTER (WHERE copies <> 2) AS differences
FROM (SELECT report, count(*) AS copies FROM (TABLE ours UNION ALL TABLE by_hand) both_sides
      GROUP BY report, name, region, bucket, facts, value) pairs
GROUP BY report ORDER BY report;

-- A listed row is the table's row, also where a value is stored out of line.
CREATE VIEW listed_rows AS
SELECT count(*) > 1000 AS many, bool_or(note IS NOT NULL) AS has_notes, bool_and(listed.fact = to_jsonb(f)) AS are_whole
FROM (SELECT fact FROM hierroll.unplaced('h', 'sum amount') UNION ALL SELECT fact FROM hierroll.drill('h', 'sum amount', 1)) listed
LEFT JOIN fact f ON f.id = (listed.fact->'id')::int;

TABLE comparison;
TABLE listed_rows;

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
SET work_mem = '64kB';
TABLE comparison;
TABLE listed_rows;
RESET ALL;

-- A linked row with a value needs its id here as in a rollup.
SET search_path = report_random;
SET client_min_messages = warning;
\set VERBOSITY terse
INSERT INTO fact (id, a, amount) VALUES (1, 41, 1);
SELECT * FROM hierroll.reconcile('h', 'sum amount deal');
SELECT * FROM hierroll.unplaced('h', 'sum amount deal');

DROP SCHEMA report_random CASCADE;
