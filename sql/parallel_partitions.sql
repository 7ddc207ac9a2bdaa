-- A plan may aggregate once for each partition, as TimescaleDB's does for each chunk.
CREATE SCHEMA parallel_partitions;
SET search_path = parallel_partitions;
SET client_min_messages = warning;
SET jit = off;
\set ECHO none
\i test/lib/plans.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1);
CREATE TABLE fact (id int, node int, amount numeric(8, 2)) PARTITION BY HASH (id);
SELECT format('CREATE TABLE fact_%1$s PARTITION OF fact FOR VALUES WITH (MODULUS 7, REMAINDER %1$s)', i)
FROM generate_series(0, 6) i \gexec
INSERT INTO fact SELECT i, 2 + i % 2, i / 100.0 FROM generate_series(1, 20000) i;
ANALYZE node, fact;

SET enable_partitionwise_aggregate = on;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

-- There are seven partial aggregates for at most three processes.
SELECT count_in_plan(query, '"Partial"') AS partial_aggregates, count_in_plan(query, '"Gather"') AS gathers
FROM (VALUES ('SELECT hierroll.fold_facts(0, node, amount) FROM fact')) v (query);

CREATE VIEW compared AS
SELECT aggregate, r.total_value, r.total_value = by_sql AS as_by_sql
FROM (SELECT sum(amount), max(amount), avg(amount), count(amount) FROM fact) f,
     LATERAL (VALUES ('sum', sum), ('max', max), ('avg', avg), ('count', count)) v (aggregate, by_sql),
     hierroll.rollup('node', 'fact', 'amount', 'node', aggregate => aggregate) r
WHERE node_id = '1';
TABLE compared;
SET parallel_leader_participation = off;
TABLE compared;
SET max_parallel_workers = 0;
TABLE compared;

DROP SCHEMA parallel_partitions CASCADE;
