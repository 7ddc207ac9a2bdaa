-- Random graphs against plain SQL, which makes a table for each node. Every node has the fields K, V and T.
CREATE SCHEMA definition_random;
SET search_path = definition_random;
\set ECHO none
\i test/lib/dpe.sql
\set ECHO all
SELECT setseed(0.25);
SET work_mem = '64kB';

CREATE TABLE t0 AS
SELECT nullif((random() * 30)::int, 0) AS k, nullif((random() * 9)::int, 0)::numeric AS v, nullif(chr(96 + i % 5), '`') AS t
FROM generate_series(1, 60) i;
CREATE TABLE t1 (k bigint PRIMARY KEY, v int, t varchar);
INSERT INTO t1 SELECT i, i % 7, chr(97 + i % 3) FROM generate_series(5, 40) i;
CREATE TABLE nodes (node jsonb);
INSERT INTO nodes SELECT source('N' || i, 'T' || i, 'K Text, V Numeric, T Text') FROM generate_series(0, 1) i;

DO $$
DECLARE
    a int;
    b int;
    size bigint;
    kind int;
    name text;
    reference text;
    sides text;
BEGIN
    FOR i IN 2..150 LOOP
        a := greatest(i - 1 - floor(random() ^ 4 * 12)::int, 0);
        b := floor(random() * i)::int % CASE WHEN random() < 0.5 THEN 2 ELSE i END;
        b := CASE WHEN b = a THEN (a + 1) % 2 ELSE b END;
        EXECUTE format('SELECT count(*) FROM t%s', a) INTO size;
        kind := CASE WHEN size > 300 THEN 0 WHEN size < 10 THEN 1 ELSE floor(random() * 10) END;
        name := 'N' || i;
        sides := format('N%1$s K, N%1$s V, N%2$s T', a, b);
        INSERT INTO nodes VALUES (CASE kind
            WHEN 0 THEN grouped(name, 'N' || a, '{K}', 'Count V V, Max T T')
            WHEN 1 THEN appended(name, ARRAY['N' || a, 'N' || b])
            WHEN 2 THEN filter(name, 'N' || a, 'V GreaterThan 3, T NotEquals b', '1 OR 2')
            WHEN 3 THEN formula(name, 'N' || a, 'V Numeric MOD({V} * 3 + LENGTH({K}), 10)')
            WHEN 4 THEN formula(name, 'N' || a, 'V Numeric RANK()')
                        + '{"transformationType": "ComputeRelative", "partitionBy": "T", "orderBy": {"name": "V"}}'
            ELSE joined(name, (ARRAY['Lookup', 'Inner', 'LeftOuter', 'RightOuter', 'Outer'])[kind - 4],
                        'N' || a, 'N' || b, CASE kind WHEN 5 THEN 'K K' ELSE 'K K, V V' END, sides) END);
        reference := CASE kind
            WHEN 0 THEN 'SELECT k, count(v) AS v, max(t) AS t FROM t%1$s GROUP BY k'
            WHEN 1 THEN 'TABLE t%1$s UNION ALL TABLE t%2$s'
            WHEN 2 THEN 'SELECT * FROM t%1$s WHERE v > 3 OR t IS DISTINCT FROM ''b'''
            WHEN 3 THEN 'SELECT k, (v * 3 + length(k::text)) %% 10 AS v, t FROM t%1$s'
            WHEN 4 THEN 'SELECT k, rank() OVER (PARTITION BY t ORDER BY v) AS v, t FROM t%1$s'
            WHEN 5 THEN 'SELECT k, v, (SELECT min(t) FROM t%2$s b WHERE b.k = a.k) AS t FROM t%1$s a'
            ELSE 'SELECT a.k, a.v, b.t FROM t%1$s a ' || (ARRAY['', 'LEFT', 'RIGHT', 'FULL'])[kind - 5]
                 || ' JOIN t%2$s b ON a.k = b.k AND a.v = b.v' END;
        EXECUTE format('CREATE TABLE t%3$s AS ' || reference, a, b, i);
    END LOOP;
END
$$;

-- Each tenth node is stored with only some of its fields, so that the others are pruned.
CREATE TABLE kept AS SELECT i, (ARRAY['K, V, T', 'T', 'V', 'K'])[1 + i / 10 % 4] AS fields FROM generate_series(10, 150, 10) i;
INSERT INTO nodes SELECT writeback('W' || i, 'N' || i, NULL, 'out' || i, fields) + '{"storageType": "Analytics"}' FROM kept;
SELECT define(VARIADIC array_agg(node)) FROM nodes;
CALL hierroll.run_definition('d');

CREATE FUNCTION rows_in(query text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    result text[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT q::text FROM (%s) q ORDER BY 1)', query) INTO result;
    RETURN result;
END
$$;
SELECT count(*) AS datasets, sum(cardinality(expected)) > 500 AS has_rows,
       count(*) FILTER (WHERE rows_in('TABLE out' || i) = expected) AS right_in_a_run,
       count(*) FILTER (WHERE rows_in(hierroll.definition_sql('d', 'W' || i)) = expected) AS right_as_one_query
FROM kept, rows_in(format('SELECT %s FROM t%s', fields, i)) expected;

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA definition_random CASCADE;
