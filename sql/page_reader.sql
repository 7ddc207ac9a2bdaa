-- Rows that are taken from a scan a page at a time are those that plain SQL sees.
CREATE SCHEMA page_reader;
SET search_path = page_reader;
SET client_min_messages = error;
SELECT setseed(0.15) AS seeded \gset

CREATE TABLE node (gone text, id int PRIMARY KEY, parent int);
INSERT INTO node SELECT 'x', i, nullif(i / 2, 0) FROM generate_series(1, 7) i;
ALTER TABLE node DROP gone;
ALTER TABLE node ADD code text, ADD uid uuid;
UPDATE node SET code = 'node ' || id, uid = md5(id::text)::uuid;

-- Every length and alignment, NULLs in three bytes of the bitmap, and values that are short, long and toasted.
CREATE FUNCTION maybe(value anyelement) RETURNS anyelement LANGUAGE sql AS 'SELECT value WHERE random() < 0.8';
CREATE TABLE fact (
    flag bool, gone_wide float8, small int2, note text, gone_text text, big int8, letter "char", uid uuid, list float8[],
    node int, span interval, code varchar(20), label name, amount numeric, address macaddr, day date, last int8
);
CREATE PROCEDURE add_facts() LANGUAGE sql AS $$
    INSERT INTO fact (flag, small, note, big, letter, uid, list, node, span, code, label, amount, address, day, last)
    SELECT maybe(i % 2 = 0), maybe(i % 9 - 1), maybe(repeat(md5(i::text), CASE i % 50 WHEN 0 THEN 200 WHEN 1 THEN 5 ELSE i % 2 END) || left('abc', i % 4)),
           maybe(-i * 5000000000), maybe('a'::"char"), maybe(md5((i % 8)::text)::uuid), maybe(array_fill(1.5, ARRAY[i % 3 * 10])),
           maybe(i % 8), maybe('1 day'::interval), maybe('node ' || i % 8), maybe('n'::name), maybe(i / 8.0), maybe('08002b010203'::macaddr),
           maybe('2020-01-01'::date + i), maybe(i)
    FROM generate_series(1, 700) i
$$;
ALTER TABLE fact ALTER gone_wide SET DEFAULT 1, ALTER gone_text SET DEFAULT 'soon gone';
CALL add_facts();
ALTER TABLE fact DROP gone_wide, DROP gone_text, ADD added numeric DEFAULT 2.5, ADD added_node int DEFAULT 3, ADD added_null int;
CALL add_facts();
UPDATE fact SET added = NULL, added_node = 5, added_null = 1 WHERE last % 5 = 0;
DELETE FROM fact WHERE last % 7 = 0;
ANALYZE node, fact;

-- The partitions have their columns in different places.
CREATE TABLE part_a AS SELECT * FROM fact WHERE flag;
CREATE TABLE part_b AS SELECT added_null, added_node, added, last, day, address, amount, label, code, span, node, list, uid, letter, big, note, small, flag
FROM fact WHERE flag IS NOT TRUE;
CREATE TABLE parted (LIKE fact) PARTITION BY LIST (flag);
CREATE TABLE part_rest PARTITION OF parted DEFAULT PARTITION BY LIST (flag);
ALTER TABLE parted ATTACH PARTITION part_a FOR VALUES IN (true);
ALTER TABLE part_rest ATTACH PARTITION part_b DEFAULT;
ANALYZE parted;
CREATE VIEW mixed AS
SELECT node, small, code, uid, added_node, amount, big, last, added, added_null, note FROM fact
UNION ALL SELECT 4, small, code, uid, NULL, 7.25, big, last + 1, added, added_null, note FROM part_b
UNION ALL SELECT 6, small, code, uid, node, amount, big, last, 1, added_null, note FROM part_a;
CREATE VIEW limited AS SELECT * FROM fact LIMIT 30;

CREATE FUNCTION differences(facts regclass, value text, link text, link_to text, filter text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    found bigint;
BEGIN
    EXECUTE format($query$
        SELECT count(*) FILTER (WHERE r.node_value IS DISTINCT FROM coalesce(plain.sum, 0))
        FROM hierroll.rollup_as(NULL::int, 'node', %1$L, %2$L, %3$L, 'id', 'parent', link_to => %4$L, fact_filter => %5$L) r
        FULL JOIN (SELECT n.id, sum(f.value) FROM node n
                   LEFT JOIN (SELECT %2$s AS value, %3$s AS link FROM %1$s WHERE %6$s) f ON f.link = n.%4$I GROUP BY 1) plain
        ON plain.id = r.node_id
    $query$, facts, value, link, link_to, filter, coalesce(filter, 'true')) INTO found;
    RETURN found;
END
$$;
CREATE FUNCTION compare(facts regclass, OUT comparisons bigint, OUT differences numeric) LANGUAGE sql AS $$
    SELECT count(*), sum(differences(facts, value, link, link_to, filter))
    FROM (VALUES ('amount', 'node', 'id'), ('big', 'small', 'id'), ('last', 'code', 'code'), ('added', 'uid', 'uid'),
                 ('added_null', 'added_node', 'id'), ('node', 'node', 'id'), ('2', 'node', 'id'), ('amount * 2', 'node', 'id')) m (value, link, link_to),
         (VALUES (NULL), ('length(note) > 2 AND added > 0'), ('last IN (SELECT id * 11 FROM node) OR small = 2')) f (filter)
$$;
CREATE VIEW compared AS SELECT facts, c.* FROM unnest('{fact, parted, mixed}'::regclass[]) facts, compare(facts) c;

SET max_parallel_workers_per_gather = 0;
TABLE compared;
SELECT * FROM compare('limited');

-- The server counts the rows as read, and this transaction's changes are seen.
BEGIN;
DELETE FROM fact WHERE small = 3;
SELECT pg_stat_get_xact_tuples_returned('fact'::regclass) AS before \gset
SELECT count(*) FROM hierroll.rollup('node', 'fact', 'amount', 'node', 'id', 'parent');
SELECT pg_stat_get_xact_tuples_returned('fact'::regclass) - :before AS counted \gset
SELECT :counted = count(*) AS all_counted FROM fact;
SELECT * FROM compare('fact');
ROLLBACK;

-- A policy holds for every row of a page, and a grant of some columns is enough.
CREATE ROLE regress_page_reader;
GRANT USAGE ON SCHEMA page_reader TO regress_page_reader;
GRANT SELECT ON node TO regress_page_reader;
GRANT SELECT (node, amount) ON fact, parted TO regress_page_reader;
ALTER TABLE fact ENABLE ROW LEVEL SECURITY;
ALTER TABLE parted ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_rows ON fact USING (small < 3);
CREATE POLICY some_rows ON parted USING (small > 3);
SET ROLE regress_page_reader;
SELECT differences('fact', 'amount', 'node', 'id', NULL), differences('parted', 'amount', 'node', 'id', 'amount > 9');
\set VERBOSITY terse
SELECT count(*) FROM hierroll.rollup('node', 'fact', 'big', 'node', 'id', 'parent');
RESET ROLE;

CREATE VIEW locking AS SELECT * FROM fact FOR UPDATE;
SELECT count(*) FROM hierroll.rollup('node', 'locking', 'amount', 'node', 'id', 'parent');

-- Workers read their pages in the same way.
SET max_parallel_workers_per_gather = 1;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
TABLE compared;
SET ROLE regress_page_reader;
SELECT differences('fact', 'amount', 'node', 'id', NULL), differences('parted', 'amount', 'node', 'id', 'amount > 9');
RESET ROLE;

DROP SCHEMA page_reader CASCADE;
DROP ROLE regress_page_reader;
