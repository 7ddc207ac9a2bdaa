-- Outline order on random hierarchies, against a recursive query.
CREATE SCHEMA order_random;
SET search_path = order_random;
SET client_min_messages = error;
SET jit = off;

CREATE TABLE n (id int, parent int, position int, name text, amount numeric);
CREATE TABLE f (node int, kind int) WITH (parallel_workers = 2);

-- A parent has a lower number, but not a lower id. With `rows_each` above 1, a node has several parents.
CREATE PROCEDURE generate(seed int, nodes int, rows_each int) LANGUAGE sql AS $$
    SELECT setseed(seed / 1000.0);
    TRUNCATE n, f;
    INSERT INTO n
    SELECT i * 37 % 1009, CASE WHEN i > 1 AND random() > 0.08 THEN (1 + floor(random() * (i - 1)))::int * 37 % 1009 END,
           nullif(floor(random() * 4), 0), nullif(substr('aAbB', 1 + floor(random() * 5)::int, 2), ''), round(random()::numeric * 3, 1)
    FROM generate_series(1, nodes) i, generate_series(1, rows_each) nth WHERE nth = 1 OR (i * 7 + nth + seed) % 4 = 0;
    INSERT INTO f SELECT id, floor(random() * CASE WHEN id % 2 = 0 THEN 2 ELSE 200 END) FROM n, generate_series(1, 3);
$$;

-- Numbers every route by the ranks of the nodes on it.
CREATE FUNCTION routes(order_by text) RETURNS TABLE (node_id int, path text, place bigint) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format($q$
        WITH RECURSIVE edge AS (
            SELECT DISTINCT id, parent, min(rank) OVER (PARTITION BY id) AS rank
            FROM (SELECT *, row_number() OVER (ORDER BY %s, id) AS rank FROM n) ranked
        ), route AS (
            SELECT id, '/' || id AS path, ARRAY[rank] AS ranks FROM edge WHERE parent IS NULL
            UNION ALL
            SELECT e.id, path || '/' || e.id, ranks || e.rank FROM route JOIN edge e ON e.parent = route.id
        )
        SELECT id, path, row_number() OVER (ORDER BY ranks) FROM route$q$, order_by);
END $$;

CREATE FUNCTION nodes_in_order(order_by text) RETURNS int[]
RETURN ARRAY(SELECT node_id FROM routes(order_by) GROUP BY 1 ORDER BY max(place));

CREATE TABLE compared (what text, same boolean, rows int);
CREATE PROCEDURE compare(what text, ours anyarray, theirs anyarray) LANGUAGE sql AS
'INSERT INTO compared VALUES (what, ours = theirs, cardinality(ours))';

CREATE PROCEDURE compare_functions(order_by text) LANGUAGE plpgsql AS $$
DECLARE
    expected int[] := nodes_in_order(order_by);
    our_paths text[] := ARRAY(SELECT path FROM hierroll.flatten('n', 'id', 'parent', true, true, several_parents => true, order_by => order_by));
    paths text[] := ARRAY(SELECT path FROM routes(order_by) ORDER BY place);
    ours int[] := ARRAY(SELECT node_id::int FROM hierroll.rollup('n', 'f', '1', 'node', 'id', 'parent', several_parents => true, order_by => order_by));
    grouped record;
BEGIN
    CALL compare('flatten', our_paths, paths);
    CALL compare('rollup', ours, expected);
    FOR grouped IN
        SELECT array_agg(node_id::int ORDER BY ordinality) AS ours, array_agg(node_id::int ORDER BY array_position(expected, node_id::int)) AS theirs
        FROM hierroll.rollup('n', 'f', '1', 'node', 'id', 'parent', group_by => 'kind', several_parents => true, order_by => order_by) WITH ORDINALITY
        GROUP BY group_values
    LOOP
        CALL compare('groups', grouped.ours, grouped.theirs);
    END LOOP;
END $$;

DO $$
DECLARE
    orders text[] := ARRAY['position', 'position DESC, name', 'name COLLATE "C" DESC NULLS LAST', 'amount, position NULLS FIRST', 'lower(name), -amount'];
BEGIN
    FOR seed IN 1..30 LOOP
        PERFORM set_config('parallel_setup_cost', CASE WHEN seed > 24 THEN '0' ELSE '1e9' END, true);
        CALL generate(seed, CASE WHEN seed % 4 = 0 THEN 400 ELSE 40 END, 1 + seed % 3);
        CALL compare_functions(orders[1 + seed % 5]);
    END LOOP;
END $$;

-- sort_order follows new, moved, reordered and deleted nodes. Many new ones fall into one gap.
CALL generate(1, 60, 1);
CALL hierroll.create_hierarchy('outline', 'n', 'id', 'parent', levels => 0, several_parents => true, order_by => 'position, amount');
DO $$
DECLARE
    chosen int;
    ours int[];
    theirs int[];
BEGIN
    FOR step IN 1..120 LOOP
        chosen := (SELECT id FROM n ORDER BY md5(id || ' ' || step) LIMIT 1);
        CASE step % 4
            WHEN 0 THEN INSERT INTO n VALUES (2000 + step, chosen, step % 3);
            WHEN 1 THEN UPDATE n SET position = floor(random() * 4) WHERE id % 7 = step % 7;
            WHEN 2 THEN UPDATE n SET parent = (SELECT node_id FROM outline_node WHERE chosen <> ALL (ancestors || node_id)
                                               ORDER BY md5(node_id || '-' || step) LIMIT 1) WHERE id = chosen AND id <> 37;
            ELSE DELETE FROM n WHERE id = chosen AND id NOT IN (SELECT parent FROM n WHERE parent IS NOT NULL);
        END CASE;
        INSERT INTO n SELECT 3000 + step * 3 + i, 37, -1, -step FROM generate_series(0, step % 3) i;
        CALL hierroll.refresh('outline');
        ours := ARRAY(SELECT min(node_id) FROM outline_node GROUP BY sort_order ORDER BY sort_order);
        theirs := nodes_in_order('position, amount');
        CALL compare('stored', ours, theirs);
        INSERT INTO compared SELECT 'verify', count(*) = 0, 1 FROM hierroll.verify('outline');
    END LOOP;
END $$;

SELECT what, count(*) >= 30 AS often, min(rows) > 0 AS on_real_rows, bool_and(same) AS same FROM compared GROUP BY 1 ORDER BY 1;

CALL hierroll.drop_hierarchy('outline');
DROP SCHEMA order_random CASCADE;
