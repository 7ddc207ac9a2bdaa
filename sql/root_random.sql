-- With root, a call gives the whole call's rows for that branch, by index and by scan. drill, reconcile and
-- unplaced are held against plain SQL on the same data.
CREATE SCHEMA root_random;
SET search_path = root_random;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/random.sql
\set ECHO all

CREATE TABLE node (id int, parent int, code text, parent_code varchar, org int, parents int[], route int[], path text, record int,
                   share numeric, place int);
CREATE TABLE edge (child bigint, parent smallint, share numeric);
CREATE TABLE fact (id int, a int, b bigint, code text, org int, list int[], path text, amount numeric, month int);
CREATE INDEX ON node (id);
CREATE INDEX ON node (parent);
CREATE INDEX ON node (code);
CREATE INDEX ON node (parent_code);
CREATE INDEX ON edge (child);
CREATE INDEX ON edge (parent);
CREATE INDEX ON fact (a);
CREATE INDEX ON fact (b);
CREATE INDEX ON fact (code);
CREATE INDEX ON fact USING gin (list);

-- Most parents come before their children. The others make loops, or have no row.
CREATE PROCEDURE fill() LANGUAGE sql AS $$
    TRUNCATE node, edge, fact;
    INSERT INTO node (id, parent, org, record, share, place)
    SELECT i, CASE WHEN i <= 2 THEN NULL WHEN random() < 0.12 THEN pick(70) ELSE pick(i - 1) END, 1, pick(40), pick(5) - 2, pick(9)
    FROM generate_series(1, 60) i;
    UPDATE node SET parent = id + 1 - id % 2 * 2 WHERE id IN (20, 21);
    INSERT INTO edge SELECT id, parent, share FROM node WHERE parent IS NOT NULL;
    INSERT INTO edge SELECT i, CASE WHEN random() < 0.1 THEN pick(70) ELSE pick(i - 1) END, pick(3) FROM generate_series(3, 66) i
    WHERE random() < 0.4;
    UPDATE node SET code = 'n' || id, parent_code = 'n' || parent, parents = ARRAY(SELECT parent FROM edge WHERE child = id),
                    route = (ARRAY[id / 27 + 1, id / 9 % 3 + 1, id / 3 % 3 + 1, id % 3 + 1])[1 : CASE WHEN id % 9 = 0 THEN 2 WHEN id % 3 = 0 THEN 3 ELSE 4 END];
    UPDATE node SET path = array_to_string(route, '/');
    INSERT INTO fact (id, a, b, org, list, month)
    SELECT pick(150), nullif(pick(72), 72), CASE WHEN random() < 0.4 THEN pick(70) END, pick(2), ARRAY[pick(70), pick(70)], nullif(pick(3), 3)
    FROM generate_series(1, 300);
    UPDATE fact SET code = 'n' || a, path = (SELECT path FROM node WHERE id = a), amount = nullif(round(id % 23 / 4.0, id % 3), 0);
    ANALYZE node, edge, fact;
$$;

CREATE TABLE shape (name text, arguments text, links text[]);
INSERT INTO shape
SELECT name, arguments, coalesce(links, ARRAY[$$links => 'a'$$, $$links => 'a, b'$$, $$links => 'list'$$, $$links => 'a', link_to => 'record'$$])
FROM (VALUES
    ('parent', $$id => 'id', parent => 'parent'$$, NULL),
    ('ordered', $$id => 'id', parent => 'parent', order_by => 'place DESC'$$, NULL),
    ('filtered', $$id => 'id', parent => 'parent', node_filter => 'place > 1', missing_parents => 'root'$$, NULL),
    ('added', $$id => 'id', parent => 'parent', missing_parents => 'add', order_by => 'place'$$, NULL),
    ('text', $$id => 'code', parent => 'parent_code'$$, ARRAY[$$links => 'code'$$]),
    ('composite', $$id => '(org, id)', parent => '(org, parent)'$$, ARRAY[$$links => '(org, a), (org, b)'$$, $$links => '(org, list)'$$]),
    ('edges', $$id => 'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent', several_parents => true, order_by => 'place'$$, NULL),
    ('added edges', $$id => 'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent', edge_filter => 'share <> 0',
                      several_parents => true, missing_parents => 'add'$$, NULL),
    ('array', $$id => 'id', parent => 'parents', several_parents => true$$, NULL),
    ('path', $$id => 'id', path_to_root => 'path', node_filter => 'place > 1'$$, NULL),
    ('path as id', $$path_to_root => 'path', order_by => 'place'$$, ARRAY[$$links => 'path'$$]),
    ('levels', $$path_to_root => 'route[1], route[2], route[3], route[4]'$$, ARRAY[$$links => 'path'$$])
) s(name, arguments, links);
CREATE TABLE option AS
SELECT format('aggregate => %L%s', aggregate, extra) AS arguments
FROM unnest('{sum,count,min,max,avg,count_distinct}'::text[]) aggregate,
     unnest(ARRAY['', $$, group_by => 'month'$$, $$, fact_id => 'id'$$, $$, fact_filter => 'month = 1 OR org = 2'$$]) extra;

CREATE PROCEDURE read_by(way text) LANGUAGE sql AS $$
    SELECT set_config(setting, (way = 'index')::text, true) FROM unnest('{enable_indexscan,enable_indexonlyscan,enable_bitmapscan}'::text[]) setting;
    SELECT set_config('cpu_tuple_cost', CASE way WHEN 'index' THEN '100' ELSE '0.01' END, true);
$$;

-- A call's rows as one value, in their own order if that is fixed. Sums may differ in their scale.
CREATE FUNCTION rows_of(call text, columns text, sort text, members text[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    rows text[];
BEGIN
    EXECUTE format('SELECT array_agg(ROW(%s)::text ORDER BY %s) FROM %s WITH ORDINALITY WHERE $1 IS NULL OR node_id = ANY ($1)', columns, sort, call)
    INTO rows USING members;
    RETURN rows;
END
$$;

CREATE TABLE compared (shape text, way text, call text, rows int, agrees boolean, used_index boolean);
CREATE PROCEDURE compare(s shape, call text, columns text, sort text, root text, members text[]) LANGUAGE plpgsql AS $$
DECLARE
    whole text[] := rows_of(call || ')', columns, sort, members);
    way text;
    lookups bigint;
    part text[];
BEGIN
    call := format('%s, root => %L)', call, root);
    FOREACH way IN ARRAY '{index,scan}'::text[] LOOP
        CALL read_by(way);
        lookups := (SELECT sum(pg_stat_get_xact_numscans(i)) FROM unnest('{node_parent_idx,node_parent_code_idx,edge_parent_idx}'::regclass[]) i);
        part := rows_of(call, columns, sort, NULL);
        INSERT INTO compared
        SELECT s.name, way, call, cardinality(whole), part IS NOT DISTINCT FROM whole, sum(pg_stat_get_xact_numscans(i)) > lookups
        FROM unnest('{node_parent_idx,node_parent_code_idx,edge_parent_idx}'::regclass[]) i;
    END LOOP;
END
$$;

CREATE PROCEDURE compare_branches(s shape) LANGUAGE plpgsql AS $$
DECLARE
    place text := CASE WHEN s.arguments ~ 'order_by' THEN 'ordinality' ELSE 'node_id' END;
    rollup text := format($f$hierroll.rollup('node', 'fact', 'amount', %s, $f$, s.arguments);
    rollup_columns text := 'node_id, trim_scale(node_value), trim_scale(child_value), trim_scale(total_value), status, group_values';
    root text;
    members text[];
    pairs_agree boolean;
BEGIN
    FOR root IN EXECUTE format($f$SELECT node_id FROM (SELECT DISTINCT node_id, is_leaf FROM hierroll.flatten('node', %s) ORDER BY 1) n
                                  ORDER BY random() + is_leaf::int / 2.0 LIMIT 6$f$, s.arguments) LOOP
        EXECUTE format($f$SELECT array_agg(descendant_id) || $1 FROM hierroll.ancestry('node', %s) WHERE ancestor_id = $1$f$, s.arguments)
        INTO members USING root;
        CALL compare(s, format($f$hierroll.flatten('node', include_self => %L, %s$f$, random() < 0.5, s.arguments),
                     'node_id, parent_id, ancestors, path, depth, root_id, is_leaf, status', place || ', path', root, members);
        FOR i IN 1..3 LOOP
            CALL compare(s, rollup || s.links[pick(cardinality(s.links))] || ', ' || random_option(), rollup_columns,
                         'group_values, ' || place, root, members);
        END LOOP;
        IF s.links[1] = $f$links => 'a'$f$ THEN
            CALL compare(s, rollup || $f$links => 'a', weight => 'share'$f$, rollup_columns, place, root, members);
        END IF;

        CALL read_by(CASE WHEN random() < 0.5 THEN 'index' ELSE 'scan' END);
        EXECUTE format($f$SELECT ARRAY(SELECT a FROM hierroll.ancestry('node', %1$s) a WHERE ancestor_id = $1 ORDER BY 1)
                                 = ARRAY(SELECT a FROM hierroll.ancestry('node', ancestor => $1, %1$s) a ORDER BY 1)$f$, s.arguments)
        INTO pairs_agree USING root;
        INSERT INTO compared VALUES (s.name, NULL, 'ancestry of ' || root, 0, pairs_agree);
    END LOOP;
END
$$;
CREATE FUNCTION random_option() RETURNS text RETURN (SELECT arguments FROM option ORDER BY random() LIMIT 1);

-- Each node that a chain reaches without passing a loop, and how each chain ends.
CREATE VIEW climb AS
WITH RECURSIVE up(id, above, parent) AS (
    SELECT id, id, nullif(parent, id) FROM node
    UNION
    SELECT up.id, n.id, nullif(n.parent, n.id) FROM up JOIN node n ON n.id = up.parent
)
TABLE up;
CREATE VIEW reach AS
SELECT id, above FROM climb WHERE id = above OR above NOT IN (SELECT id FROM climb WHERE parent = id);
CREATE VIEW bucket_of_row AS
SELECT fact.*, CASE WHEN bool_or(c.id IS NOT NULL AND c.parent IS NULL) THEN 1 WHEN count(l.id) > 0 THEN 2
                    WHEN count(c.id) > 0 THEN 3 WHEN num_nonnulls(a, b) > 0 THEN 4 ELSE 5 END AS bucket
FROM (SELECT ctid AS row_id, id, a, b, amount, month FROM fact) fact
LEFT JOIN climb c ON c.id IN (a, b) LEFT JOIN (SELECT id FROM climb WHERE parent = id) l ON l.id = c.above
GROUP BY 1, 2, 3, 4, 5, 6;

CREATE PROCEDURE compare_reports() LANGUAGE plpgsql AS $$
DECLARE
    aggregate text;
    buckets text := $f$unnest('{placed,cycle,orphan,unknown record,no link}'::text[]) WITH ORDINALITY b(name, bucket)$f$;
    agrees boolean;
    month int;
    way text;
BEGIN
    CREATE TEMP TABLE sorted AS TABLE bucket_of_row;
    CREATE TEMP TABLE reached AS TABLE reach;
    CALL hierroll.create_hierarchy('h', 'node', 'id', 'parent');
    FOREACH aggregate IN ARRAY '{sum,count,min,max,avg,count_distinct}'::text[] LOOP
        CALL hierroll.add_measure('h', aggregate, 'fact', 'amount', 'a, b', aggregate => aggregate, group_by => 'month');
        FOREACH month IN ARRAY '{NULL,2}'::int[] LOOP
            EXECUTE format($f$
                SELECT ARRAY(SELECT ROW(bucket, facts, %4$s(value))::text
                             FROM hierroll.reconcile('h', $1, CASE WHEN $2 > 0 THEN ARRAY[$2::text] END) ORDER BY bucket)
                     = ARRAY(SELECT ROW(name, count(id), %4$s(coalesce(%1$s, %2$L)))::text
                             FROM %3$s LEFT JOIN sorted s ON s.bucket = b.bucket AND ($2 IS NULL OR month = $2) GROUP BY name ORDER BY name)$f$,
                CASE aggregate WHEN 'count_distinct' THEN 'count(DISTINCT amount)' ELSE aggregate || '(amount)' END,
                CASE WHEN aggregate !~ 'min|max|avg' THEN 0 END, buckets,
                CASE WHEN aggregate ~ 'min|max' THEN 'trim_scale' END) -- either of 1.0 and 1.00 is their minimum
            INTO agrees USING aggregate, month;
            INSERT INTO compared VALUES ('reconcile', NULL, aggregate, 5, agrees);
        END LOOP;
    END LOOP;

    EXECUTE format($f$SELECT ARRAY(SELECT (bucket, value, fact->>'id')::text FROM hierroll.unplaced('h', 'sum') ORDER BY 1)
                           = ARRAY(SELECT (name, amount, id)::text FROM sorted JOIN %s USING (bucket) WHERE bucket > 1 ORDER BY 1)$f$, buckets)
    INTO agrees;
    INSERT INTO compared SELECT 'unplaced', NULL, 'sum', count(*), agrees FROM sorted WHERE bucket > 1;

    FOREACH way IN ARRAY '{index,scan}'::text[] LOOP
        CALL read_by(way);
        INSERT INTO compared
        SELECT 'drill', way, top::text, cardinality(plain), plain = ARRAY(SELECT (contribution, value, fact->>'id')::text FROM hierroll.drill('h', 'sum', top) ORDER BY 1)
        FROM generate_series(1, 60, 4) top,
             LATERAL (SELECT ARRAY(SELECT (CASE WHEN top IN (a, b) THEN 'node' ELSE 'child' END, amount, id)::text FROM fact
                                   WHERE EXISTS (SELECT FROM reached r WHERE r.above = top AND r.id IN (a, b)) ORDER BY 1)) p(plain);
    END LOOP;
    CALL hierroll.drop_hierarchy('h');
    DROP TABLE sorted, reached;
END
$$;

DO $$
DECLARE
    s shape;
BEGIN
    FOR seed IN 1..3 LOOP
        PERFORM setseed(seed / 10.0);
        CALL fill();
        FOR s IN TABLE shape LOOP
            CALL compare_branches(s);
        END LOOP;
        CALL compare_reports();
    END LOOP;
END
$$;

SELECT shape, way, call FROM compared WHERE agrees IS NOT TRUE LIMIT 20;
SELECT shape, count(*) AS calls, sum(rows) > count(*) AS has_rows, bool_or(used_index) FILTER (WHERE way = 'index') AS by_index,
       bool_or(used_index) FILTER (WHERE way = 'scan') AS index_when_scanning
FROM compared GROUP BY 1 ORDER BY shape COLLATE "C";

DROP SCHEMA root_random CASCADE;
