-- The calls that read a hierarchy, on three other shapes with a tenth of the nodes and facts. needs: workload
CALL bench.section('Every reading call, on other shapes');

-- The nodes are `unit` and the facts `entry`, which has no index. Each call is held against plain
-- SQL over what it must read: the facts, a branch of about 30 nodes, or the stored rows.
CREATE PROCEDURE time_calls(shape text, arguments text) LANGUAGE plpgsql AS $$
DECLARE
    top text;
    down text;
    timed record;
    branch_nodes bigint;
    all_nodes bigint;
BEGIN
    CREATE INDEX ON unit (id);
    CREATE INDEX ON unit (parent_id);
    EXECUTE format('CALL hierroll.create_hierarchy(''shaped'', ''unit'', %s)', arguments);
    CALL hierroll.add_measure('shaped', 'amount', 'entry', 'amount', 'unit_id');
    CALL hierroll.refresh('shaped');
    ANALYZE shaped_node, shaped_summary;
    SELECT ancestor INTO top FROM shaped_node, unnest(ancestors) ancestor GROUP BY 1 ORDER BY abs(count(*) - 29), 1 LIMIT 1;
    down := format('WITH RECURSIVE down(id) AS (SELECT id FROM unit WHERE id = %L UNION SELECT u.id FROM down JOIN unit u ON u.parent_id = down.id) ', top);

    -- `tree` shows a shared node under each parent, so there it need only have a row for every node.
    IF arguments LIKE '%several_parents%' THEN
        EXECUTE down || 'SELECT count(*), (SELECT count(DISTINCT id) FROM unit) FROM down' INTO branch_nodes, all_nodes;
    END IF;

    PERFORM set_config('max_parallel_workers_per_gather', '0', false);
    CALL bench.time(shape || ': scan', 'SELECT sum(amount) FROM entry');
    RESET max_parallel_workers_per_gather;
    CALL bench.time(shape || ': branch', down || 'SELECT count(*) FROM down');
    CALL bench.time(shape || ': stored rows', 'SELECT count(*) FROM (SELECT * FROM shaped_node JOIN shaped_summary USING (node_id) OFFSET 0) r');

    FOR timed IN VALUES
        ('`rollup`', 'scan', $q$sum(total_value) FROM hierroll.rollup('unit', 'entry', 'amount', 'unit_id', %1$s)$q$,
         'SELECT sum(total_value) FROM shaped_summary'),
        ('`rollup` with `root`', 'scan', $q$sum(node_value) FROM hierroll.rollup('unit', 'entry', 'amount', 'unit_id', %1$s, root => %2$L)$q$,
         down || 'SELECT sum(amount) FROM down JOIN entry ON unit_id = down.id'),
        ('`drill`', 'scan', $q$sum(value) FROM hierroll.drill('shaped', 'amount', %2$L)$q$,
         down || 'SELECT sum(amount) FROM down JOIN entry ON unit_id = down.id'),
        ('`reconcile`', 'scan', $q$sum(value) FROM hierroll.reconcile('shaped', 'amount')$q$, 'SELECT sum(amount) FROM entry'),
        ('`unplaced`', 'scan', $q$count(*) FROM hierroll.unplaced('shaped', 'amount')$q$, 'SELECT 0'),
        ('`flatten` with `root`', 'branch', $q$count(DISTINCT node_id) FROM hierroll.flatten('unit', %1$s, root => %2$L)$q$,
         down || 'SELECT count(*) FROM down'),
        ('`ancestry` with `ancestor`', 'branch', $q$count(*) FROM hierroll.ancestry('unit', %1$s, include_self => true, ancestor => %2$L)$q$,
         down || 'SELECT count(*) FROM down'),
        ('`tree` with `root`', 'branch', $q$least(count(*), %3$L) FROM hierroll.tree('shaped', 'amount', %2$L)$q$, down || 'SELECT count(*) FROM down'),
        ('`flatten`', 'stored rows', $q$count(*) FILTER (WHERE depth = 0) FROM hierroll.flatten('unit', %1$s)$q$,
         'SELECT count(*) FROM unit WHERE parent_id IS NULL'),
        ('`problems`', 'stored rows', $q$count(*) FROM hierroll.problems('unit', %1$s)$q$, 'SELECT 0'),
        ('`verify`', 'stored rows', $q$count(*) FROM hierroll.verify('shaped')$q$, 'SELECT 0'),
        ('`tree`', 'stored rows', $q$least(count(*), %4$L) FROM hierroll.tree('shaped', 'amount')$q$, 'SELECT count(DISTINCT id) FROM unit'),
        ('`chart`', 'stored rows', $q$xml_is_well_formed(hierroll.chart('shaped', 'amount'))$q$, 'SELECT true')
    LOOP
        CALL bench.time(shape || ': ' || timed.column1, 'SELECT ' || format(timed.column3, arguments, top, branch_nodes, all_nodes));
        CALL bench.expect(shape || ': ' || timed.column1, timed.column4);
        CALL bench.report(shape || ': ' || timed.column1, against => shape || ': ' || timed.column2);
    END LOOP;
    CALL hierroll.drop_hierarchy('shaped');
    DROP TABLE unit;
END
$$;
SELECT :nodes / 10 AS units, :nodes / 1500 + 1 AS width \gset

CREATE TABLE unit AS
SELECT '001' || lpad(id_of(i)::text, 15, '0') AS id, md5(i::text) AS name, repeat('text ', pick(i, 21, 40)::int) AS description,
       CASE WHEN i > 1 THEN '001' || lpad(id_of(pick(i, 1, i - 1))::text, 15, '0') END AS parent_id
FROM generate_series(1, :units) i ORDER BY 1;
CREATE TABLE entry AS
SELECT '006' || lpad(id::text, 15, '0') AS id, md5(id::text) AS name, repeat('text ', pick(id, 21, 40)::int) AS description,
       to_timestamp(1.7e9 + id) AS created_at, '001' || lpad(id_of(pick(id, 3, :units))::text, 15, '0') AS unit_id, amount
FROM opportunity WHERE id <= :facts / 10;
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_calls('wide rows', $$'id', 'parent_id'$$);
DROP TABLE entry;

CREATE TABLE unit AS
SELECT id_of(i) AS id, CASE WHEN i > :width THEN id_of(((i - 1) / :width - 1) * :width + pick(i, 2, :width)) END AS parent_id
FROM generate_series(1, :units) i ORDER BY 1;
CREATE TABLE entry AS SELECT id_of(pick(id, 3, :units)) AS unit_id, amount FROM opportunity WHERE id <= :facts / 10;
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_calls('150 levels', $$'id', 'parent_id'$$);

CREATE TABLE unit AS
SELECT id_of(i) AS id, CASE WHEN i > 1 THEN id_of(pick(i, 1, i - 1)) END AS parent_id FROM generate_series(1, :units) i
UNION SELECT id_of(i), id_of(pick(i, 7, i - 1)) FROM generate_series(10, :units, 10) i ORDER BY 1;
VACUUM (FREEZE, ANALYZE) unit;
CALL time_calls('many parents', $$'id', 'parent_id', several_parents => true$$);

DROP TABLE entry;
DROP PROCEDURE time_calls;
