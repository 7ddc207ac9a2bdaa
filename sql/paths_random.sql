-- Seeded random level columns, arrays, paths and missing parents, against plain SQL.
CREATE SCHEMA paths_random;
SET search_path = paths_random;
SET client_min_messages = error;
SET jit = off;
\pset format unaligned
\pset tuples_only on
\set ECHO none
\i test/lib/random.sql
\set ECHO all

CREATE FUNCTION any_level() RETURNS text
RETURN (ARRAY['a', 'b', 'A', ' a', 'a ', 'a/b', '/', '"', '"a"', 'a:', '::', '0', 'é', '', ' ', NULL])[pick(16)];

-- The filled levels, and the path that they give.
CREATE FUNCTION segments(levels text[]) RETURNS text[]
RETURN ARRAY(SELECT CASE WHEN trim(level) <> '' THEN level ELSE '(blank)' END FROM unnest(levels) WITH ORDINALITY l(level, n)
             WHERE n <= (SELECT max(n) FROM unnest(levels) WITH ORDINALITY l(level, n) WHERE trim(level) <> '') ORDER BY n);
CREATE FUNCTION joined(segments text[], separator text) RETURNS text
RETURN (SELECT string_agg(CASE WHEN strpos(s || separator, separator) <= length(s) OR s ~ '"' THEN '"' || replace(s, '"', '""') || '"' ELSE s END,
                          separator ORDER BY n) FROM unnest(segments) WITH ORDINALITY l(s, n));

CREATE TABLE sheet (a text, b text, c int, levels text[], path text, spelled text, kind int, amount numeric(8, 2), s text[]);
CREATE TABLE other (LIKE sheet);

-- Returns the calls that differ from plain SQL.
CREATE FUNCTION check_paths(rows int, separator text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    call record;
BEGIN
    TRUNCATE sheet, other;
    INSERT INTO other
    SELECT a, b, c, ARRAY[a, b, c::text], path, repeat(separator, pick(2) - 1) || path || repeat(separator, pick(2) - 1), pick(2),
           nullif(pick(50), 1) / 4.0, segments(ARRAY[a, b, c::text])
    FROM (SELECT any_level() a, any_level() b, nullif(pick(4), 1) - 3 c FROM generate_series(1, rows)) r,
         joined(segments(ARRAY[a, b, c::text]), separator) path;
    INSERT INTO sheet SELECT * FROM other WHERE path IS NOT NULL AND random() < 0.6;
    ANALYZE sheet, other;

    FOR call IN
        SELECT *, (ARRAY['sum', 'max', 'count_distinct'])[pick(3)] AS aggregate
        FROM unnest('{"a, b, c",levels,path}'::text[]) form,
             (VALUES ('sheet', NULL), ('other', NULL), ('other', 'spelled'), ('other', '(a, b, c)')) f(facts, links)
    LOOP
        RETURN QUERY EXECUTE format($q$
            WITH node AS (
                SELECT DISTINCT s[:n] AS s FROM sheet, generate_series(1, cardinality(s)) n
            ), fact AS MATERIALIZED (
                SELECT s, kind, amount FROM %1$I JOIN node USING (s)
            ), expected AS MATERIALIZED (
                SELECT joined(s[:n], $1) AS node_id, kind::text,
                       CASE $2 WHEN 'sum' THEN coalesce(sum(amount), 0) WHEN 'max' THEN max(amount) ELSE count(DISTINCT amount) END
                FROM fact, generate_series(1, cardinality(s)) n GROUP BY s[:n], kind
            ), found AS (
                SELECT node_id, group_values[1], total_value
                FROM hierroll.rollup('sheet', %1$L, 'amount', $3, aggregate => $2, group_by => 'kind', path_to_root => $4, separator => $1)
            ), expected_edges AS (
                SELECT joined(s, $1), joined(trim_array(s, 1), $1), cardinality(s) - 1 FROM node
            ), edges AS (
                SELECT node_id, parent_id, depth FROM hierroll.flatten('sheet', path_to_root => $4, separator => $1)
            )
            SELECT $5 WHERE EXISTS (TABLE expected EXCEPT ALL TABLE found) OR EXISTS (TABLE found EXCEPT ALL TABLE expected)
                OR EXISTS (TABLE expected_edges EXCEPT ALL TABLE edges) OR EXISTS (TABLE edges EXCEPT ALL TABLE expected_edges)
        $q$, call.facts) USING separator, call.aggregate, call.links, call.form, call::text;
    END LOOP;
END $$;

SELECT setseed(0.14);
SELECT check_paths(rows, separator) FROM unnest('{5,60,400}'::int[]) rows, unnest('{/,::}'::text[]) separator;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT check_paths(1200, '/');
RESET parallel_setup_cost;
SELECT count(*) > 512, count(DISTINCT path) > 200 FROM sheet;

-- Acyclic graphs of which some nodes have no row.
CREATE TABLE node (id int PRIMARY KEY);
CREATE TABLE edge (child int, parent int);
CREATE TABLE fact (node int, amount int);
CREATE VIEW with_parent AS SELECT id, parent FROM node LEFT JOIN edge ON child = id;

CREATE FUNCTION check_parents(rule text, in_edges boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE node, edge, fact;
    INSERT INTO node SELECT i FROM generate_series(1, 40) i WHERE random() < 0.6;
    INSERT INTO edge SELECT i, pick(i - 1) FROM generate_series(2, 40) i, generate_series(1, 2) WHERE random() < 0.6;
    INSERT INTO fact SELECT pick(40), pick(100) FROM generate_series(1, 100);
    RETURN (
        WITH RECURSIVE usable AS (
            SELECT * FROM edge WHERE (in_edges OR child IN (TABLE node)) AND (rule = 'add' OR parent IN (TABLE node))
        ), known(id) AS (
            TABLE node UNION SELECT parent FROM known JOIN usable ON child = id
        ), above(id, ancestor) AS (
            SELECT id, id FROM known UNION SELECT id, parent FROM above JOIN usable ON child = ancestor
        ), expected AS (
            SELECT ancestor::text, coalesce(sum(amount), 0), 'ok' FROM above LEFT JOIN fact ON node = id GROUP BY ancestor
        ), found AS (
            SELECT node_id, total_value, status FROM hierroll.rollup('node', 'fact', 'amount', 'node', edges => 'edge',
                edge_child => 'child', edge_parent => 'parent', several_parents => true, missing_parents => rule) WHERE in_edges
            UNION ALL
            SELECT node_id, total_value, status FROM hierroll.rollup('with_parent', 'fact', 'amount', 'node', 'id', 'parent',
                several_parents => true, missing_parents => rule) WHERE NOT in_edges
        )
        SELECT NOT EXISTS (TABLE expected EXCEPT ALL TABLE found) AND NOT EXISTS (TABLE found EXCEPT ALL TABLE expected));
END $$;

SELECT rule, in_edges, bool_and(check_parents(rule, in_edges))
FROM unnest('{add,root}'::text[]) rule, unnest('{t,f}'::boolean[]) in_edges, generate_series(1, 15) GROUP BY 1, 2 ORDER BY 1, 2;

-- Memory follows the distinct paths, in order too.
CREATE VIEW many AS SELECT i % 7 AS a, i % 11 AS b, i FROM generate_series(1, 300000) i;
SET hierroll.max_memory = '2MB';
SELECT count(*), sum(node_value) FROM hierroll.rollup('many', 'many', '1', path_to_root => 'a, b', order_by => 'i DESC');
RESET hierroll.max_memory;

DROP SCHEMA paths_random CASCADE;
