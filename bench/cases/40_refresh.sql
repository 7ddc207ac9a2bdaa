-- A first refresh beside hand-written SQL, and a refresh with nothing changed. needs: workload
CALL bench.section('Stored hierarchies');
SELECT $$CALL hierroll.drop_hierarchy(%1$L, if_exists => true);
         CALL hierroll.create_hierarchy(%1$L, 'account', parent => 'parent_id');
         CALL hierroll.add_measure(%1$L, 'amount', 'opportunity', 'amount', 'account_id')$$ AS define,
       $$SELECT array_agg(regexp_replace(indexdef, ' INDEX .* USING', '') ORDER BY tablename, regexp_replace(indexdef, '.* USING', ''))
         FROM pg_indexes WHERE starts_with(tablename, %L)$$ AS indexes \gset

-- Each run has a new hierarchy. The SQL fills the tables of another, and builds the index that a refresh builds.
CALL bench.time('first refresh', $$CALL hierroll.refresh('sales')$$, before => format(:'define', 'sales'),
                before_sql => format(:'define', 'by_hand'), sql => $$
    INSERT INTO by_hand_summary
    SELECT node_id, 'amount', NULL, node_value::numeric(38, 2), (total_value - node_value)::numeric(38, 2), total_value::numeric(38, 2)
    FROM peer_rollup;

    WITH RECURSIVE down(id, parent_id, depth, root_id, ancestors, labels, label_path) AS (
        SELECT id, parent_id, 0, id, ARRAY[]::bigint[], ARRAY[id::text], '/' || id FROM account WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, a.parent_id, depth + 1, root_id, down.id || ancestors,
               CASE WHEN depth < 9 THEN labels || a.id::text ELSE labels END, label_path || '/' || a.id
        FROM down JOIN account a ON a.parent_id = down.id
    )
    INSERT INTO by_hand_node
    SELECT id, down.parent_id, id, depth, root_id, parents.parent_id IS NULL, 'ok', ancestors, NULL, label_path,
           labels[1], labels[2], labels[3], labels[4], labels[5], labels[6], labels[7], labels[8], labels[9], labels[10]
    FROM down LEFT JOIN (SELECT DISTINCT parent_id FROM account) parents ON parents.parent_id = down.id;

    CREATE INDEX ON by_hand_node USING gin (ancestors)
$$);
CALL bench.agree('stored rows', $$SELECT count(*) FROM hierroll.verify('by_hand')$$, 'SELECT 0');
CALL bench.agree('stored indexes', format(:'indexes', 'sales_'), format(:'indexes', 'by_hand_'));
CALL bench.report('first refresh', against => 'SQL', at_least => 2);
CALL hierroll.drop_hierarchy('by_hand');

VACUUM (ANALYZE) sales_node, sales_summary;
CALL bench.time('refresh, nothing changed', $$CALL hierroll.refresh('sales')$$);
CALL bench.agree('rows written with nothing changed',
                 $$SELECT rows_written FROM hierroll.runs WHERE name = 'sales' ORDER BY run DESC LIMIT 1$$, 'SELECT 0');
CALL bench.report('refresh, nothing changed', against => 'one link', at_most => 4);

-- A refresh always compares the node table, so the whole call is held to the summary's own target too.
CALL bench.report('refresh, nothing changed', against => 'one link', at_most => 2);
CALL hierroll.drop_hierarchy('sales');
