-- A first refresh beside hand-written SQL, and a refresh with nothing changed. needs: workload
CALL hierroll.create_hierarchy('sales', 'account', parent => 'parent_id');
CALL hierroll.add_measure('sales', 'amount', 'opportunity', 'amount', 'account_id');

-- Both fill tables without indexes. An empty index on ancestors keeps the refresh from building one.
ALTER TABLE sales_node DROP CONSTRAINT sales_node_pkey;
ALTER TABLE sales_summary DROP CONSTRAINT sales_summary_pkey;
CREATE INDEX no_ancestors ON sales_node USING gin (ancestors) WHERE false;

CALL bench.time('first refresh, hand-written', $$
    INSERT INTO sales_summary
    SELECT node_id, 'amount', NULL, node_value::numeric(38, 2), (total_value - node_value)::numeric(38, 2), total_value::numeric(38, 2)
    FROM peer_rollup;

    WITH RECURSIVE down(id, parent_id, depth, root_id, ancestors, labels, label_path) AS (
        SELECT id, parent_id, 0, id, ARRAY[]::bigint[], ARRAY[id::text], '/' || id FROM account WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, a.parent_id, depth + 1, root_id, down.id || ancestors,
               CASE WHEN depth < 9 THEN labels || a.id::text ELSE labels END, label_path || '/' || a.id
        FROM down JOIN account a ON a.parent_id = down.id
    )
    INSERT INTO sales_node
    SELECT id, down.parent_id, id, depth, root_id, parents.parent_id IS NULL, 'ok', ancestors, NULL, label_path,
           labels[1], labels[2], labels[3], labels[4], labels[5], labels[6], labels[7], labels[8], labels[9], labels[10]
    FROM down LEFT JOIN (SELECT DISTINCT parent_id FROM account) parents ON parents.parent_id = down.id
$$, runs => 1);
CALL bench.agree('stored tables', $$SELECT count(*) FROM hierroll.verify('sales')$$, 'SELECT 0');

CALL bench.time('first refresh', $$CALL hierroll.refresh('sales')$$, runs => 2, before => 'TRUNCATE sales_node, sales_summary');
CALL bench.time('first refresh, primary keys', $$
    ALTER TABLE sales_node ADD PRIMARY KEY (node_id);
    ALTER TABLE sales_summary ADD PRIMARY KEY (node_id, measure_type)
$$, runs => 1);
CALL bench.time('first refresh, index on ancestors', 'CREATE INDEX ON sales_node USING gin (ancestors)', runs => 1);

CALL bench.time('refresh, nothing changed', $$CALL hierroll.refresh('sales')$$);
CALL bench.agree('rows written with nothing changed',
                 $$SELECT rows_written FROM hierroll.runs WHERE name = 'sales' ORDER BY run DESC LIMIT 1$$, 'SELECT 0');

CALL bench.report('first refresh, times as fast as hand-written SQL',
                  bench.ratio('first refresh, hand-written', 'first refresh'), at_least => 2);
CALL bench.report('refresh of summary and node table, nothing changed, in rollups',
                  bench.ratio('refresh, nothing changed', 'rollup, one link'), at_most => 4);

-- A refresh always compares the node table, so that is counted against the summary's own target too.
CALL bench.report('the same, against the target for the summary alone',
                  bench.ratio('refresh, nothing changed', 'rollup, one link'), at_most => 2);
CALL hierroll.drop_hierarchy('sales');
