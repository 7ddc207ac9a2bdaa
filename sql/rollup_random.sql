-- Seeded random hierarchies against the definitions in plain SQL.
CREATE SCHEMA rollup_random;
SET search_path = rollup_random;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/reference.sql
\set ECHO all

-- Trees and several parents, with orphans and loops in half of them.
DO $$
BEGIN
    FOR seed IN 1..66 LOOP
        CALL generate(seed, 1 + seed % 30, 60, seed % 8 >= 4);
        CALL compare_some_rollups(seed, 'fact', seed % 8 >= 4);
    END LOOP;
END
$$;

-- Large enough to span blocks of nodes and batches of facts, and to sort on disk.
SET work_mem = '64kB';
DO $$
DECLARE
    seed int;
BEGIN
    FOREACH seed IN ARRAY ARRAY[2, 5, 23, 104] LOOP
        CALL generate(seed, 600, 900, seed > 20);
        CALL compare_some_rollups(seed, 'fact', seed > 20);
    END LOOP;
END
$$;
RESET work_mem;

-- Weights count every route.
DO $$
BEGIN
    FOR seed IN 1..24 LOOP
        CALL generate(seed, 20, 40, seed > 8);
        UPDATE fact SET amount = 1 WHERE amount IN ('Infinity', '-Infinity');
        CALL compare(format('weights, seed %s', seed), $q$
            SELECT node_id, group_values, node_value, child_value, total_value
            FROM hierroll.rollup_as(NULL::int, 'node', 'fact', 'amount', 'a', 'id', group_by => 'region', weight => 'weight',
                                    edges => 'edge', edge_child => 'child', edge_parent => 'parent', several_parents => true)$q$, $q$
            SELECT top, ARRAY[region], coalesce(sum(amount) FILTER (WHERE top = node_id), 0),
                   CASE WHEN top NOT IN (TABLE on_loop) THEN coalesce(sum(amount * weight) FILTER (WHERE top <> node_id), 0) END,
                   CASE WHEN top NOT IN (TABLE on_loop) THEN coalesce(sum(amount * weight), 0) END
            FROM route JOIN fact ON a = node_id GROUP BY 1, 2$q$);
    END LOOP;
END
$$;

-- Flatten and ancestry.
DO $$
BEGIN
    FOR seed IN 1..40 LOOP
        CALL generate(seed, 1 + seed % 25, 0, seed > 16);
        CALL compare(format('flatten, seed %s', seed), format($q$
            SELECT node_id, ancestors, path, depth, root_id, is_leaf, status
            FROM hierroll.flatten_as(NULL::int, 'node_with_parent', 'id', 'parent', several_parents => %L)$q$, seed > 16),
            'TABLE true_flatten');
        CALL compare(format('ancestry, seed %s', seed), $q$
            SELECT * FROM hierroll.ancestry_as(NULL::int, 'node_with_parent', 'id', 'parent', true, several_parents => true)$q$,
            'SELECT * FROM true_ancestry WHERE ancestor_id NOT IN (TABLE on_loop)');
        CALL compare(format('subtrees, seed %s', seed), $q$
            SELECT a.* FROM node, hierroll.ancestry_as(NULL::int, 'node_with_parent', 'id', 'parent', ancestor => id::text, several_parents => true) a$q$,
            'SELECT * FROM true_ancestry WHERE distance > 0');
        CALL compare(format('loops, seed %s', seed), $q$
            SELECT node_id::int FROM hierroll.problems('node_with_parent', 'id', 'parent') WHERE problem = 'loop'$q$, 'TABLE on_loop');
    END LOOP;
END
$$;

-- Any key type gives what integers give. Each is spelled one way as an id and another as a reference.
DO $$
DECLARE
    key record;
BEGIN
    CALL generate(8, 40, 100, true);
    FOR key IN SELECT * FROM (VALUES
        ('%s::int2', '%s::int8'), ('%s::int8 * 4294967297', '%s::int8 * 4294967297'), ('%s::numeric', '%s * 1.00'),
        ('%s', '%s::numeric'), ('%s::float8 / 4', '%s::float4 / 4::float4'), ('''n'' || %s', '(''n'' || %s)::varchar'),
        ('repeat(%s::text || ''é'', 900)', 'repeat(%s::text || ''é'', 900)'), ('%s::char(5)', '%s::char(9)'),
        ('md5(%s::text)::uuid', 'md5(%s::text)::uuid'), ('date ''2020-01-01'' + %s', '(date ''2020-01-01'' + %s)::timestamp'),
        ('%s * interval ''1 day''', '%s * interval ''24 hours'''), ('int4send(%s)', 'int4send(%s)'),
        ('to_jsonb(%s)', 'to_jsonb(%s * 1.0)'), ('string_to_array(%s::text, NULL)', 'string_to_array(%s::text, NULL)'),
        ('(%1$s / 7 + 1, ''c'' || %1$s %% 7)', '((%1$s / 7 + 1)::int8, ''c'' || %1$s %% 7)'),
        ('(%1$s / 7 + 1, %1$s %% 7 + 0.5)', '(%1$s / 7 + 1, %1$s %% 7 + 0.50)')) k(id, reference)
    LOOP
        CALL compare(format('key types, %s', key.id), format($q$
            SELECT n.id, node_value, child_value, total_value, status
            FROM hierroll.rollup('node_with_parent', 'fact', 'amount', %L, %L, %L, several_parents => true)
            LEFT JOIN node n ON node_id = (%s)::text$q$,
            format(key.reference, 'a') || ', ' || format(key.reference, 'b'), format(key.id, 'id'), format(key.reference, 'parent'),
            format(key.id, 'n.id')), $q$
            SELECT node_id, node_value, child_value, total_value, status
            FROM hierroll.rollup_as(NULL::int, 'node_with_parent', 'fact', 'amount', 'a, b', 'id', 'parent', several_parents => true)$q$);
    END LOOP;
END
$$;

SELECT what, count(*) AS comparisons, sum(rows) > 10 AS on_real_rows FROM compared GROUP BY 1 ORDER BY 1;
DROP SCHEMA rollup_random CASCADE;
