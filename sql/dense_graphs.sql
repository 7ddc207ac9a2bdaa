-- Graphs whose nodes have so many ancestors that they are spread in batches, against recursive SQL.
CREATE SCHEMA dense_graphs;
SET search_path = dense_graphs;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/reference.sql
\set ECHO all

-- Several roots, some plain stretches, and in the last graph orphans and a loop.
DO $$
BEGIN
    FOR seed IN 1..3 LOOP
        CALL generate(seed + 1, 500, 900, true);
        DELETE FROM edge;
        INSERT INTO edge
        SELECT DISTINCT i, i - pick(least(i - 1, 150 * seed)) FROM generate_series(4, 500) i, generate_series(1, 4) nth
        WHERE nth = 1 OR i % 5 > 0;
        IF seed = 3 THEN
            INSERT INTO edge VALUES (2, 999), (490, 491), (491, 490) EXCEPT SELECT child, parent FROM edge;
        END IF;
        ANALYZE edge;
        DROP TABLE IF EXISTS expected_ancestry;
        CREATE TABLE expected_ancestry AS
        WITH RECURSIVE step AS MATERIALIZED (TABLE passable), up(ancestor_id, descendant_id) AS (
            SELECT id, id FROM node WHERE id NOT IN (TABLE on_loop)
            UNION
            SELECT parent, descendant_id FROM up JOIN step ON child = ancestor_id)
        TABLE up;
        ANALYZE expected_ancestry;
        CALL compare(format('sums, seed %s', seed), $q$
            SELECT node_id, group_values[1], total_value
            FROM hierroll.rollup_as(NULL::int, 'node_with_parent', 'fact', 'amount', 'a', 'id', 'parent', group_by => 'region', several_parents => true)
            WHERE total_value IS NOT NULL$q$, $q$
            SELECT ancestor_id, region, coalesce(sum(amount), 0) FROM expected_ancestry JOIN fact ON a = descendant_id GROUP BY 1, 2$q$);
        CALL compare(format('counts, seed %s', seed), $q$
            SELECT node_id, total_value
            FROM hierroll.rollup_as(NULL::int, 'node_with_parent', 'fact', NULL, 'a, b', 'id', 'parent', aggregate => 'count', several_parents => true)
            WHERE total_value > 0$q$, $q$
            SELECT ancestor_id, count(DISTINCT id) FROM fact_link JOIN expected_ancestry ON link = descendant_id WHERE link IN (a, b) GROUP BY 1$q$);
    END LOOP;
END
$$;

-- Facts with two nodes, whose decimals grow as they are read; then the same in parallel workers.
UPDATE fact SET amount = round(id / 7.0, id / 200);
CREATE PROCEDURE compare_shared(what text) LANGUAGE sql AS $$
    CALL compare(what, $q$
        SELECT node_id, total_value
        FROM hierroll.rollup_as(NULL::int, 'node_with_parent', 'fact', 'amount', 'a, b', 'id', 'parent', several_parents => true)
        WHERE total_value > 0$q$, $q$
        SELECT ancestor_id, sum(amount)
        FROM (SELECT DISTINCT ancestor_id, id, amount FROM fact_link JOIN expected_ancestry ON link = descendant_id WHERE link IN (a, b)) once
        GROUP BY 1$q$) $$;
CALL compare_shared('shared');
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
CALL compare_shared('shared in workers');
COMMIT;

-- The status incomplete, in small graphs with loops.
DO $$
BEGIN
    FOR seed IN 1..40 LOOP
        CALL generate(4 * seed, 25, 0, true);
        CALL compare(format('incomplete, seed %s', seed), $q$
            SELECT node_id FROM hierroll.rollup_as(NULL::int, 'node_with_parent', 'fact', 'amount', 'a', 'id', 'parent', several_parents => true)
            WHERE status = 'incomplete'$q$, $q$
            WITH RECURSIVE up(id) AS (TABLE on_loop UNION SELECT parent FROM up JOIN edge ON child = id)
            SELECT node_id FROM up JOIN true_status ON node_id = id WHERE status = 'ok'$q$);
    END LOOP;
END
$$;
SELECT what, sum(rows) > 10 AS has_rows FROM compared GROUP BY 1 ORDER BY 1;

DROP SCHEMA dense_graphs CASCADE;
