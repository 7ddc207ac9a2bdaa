-- Full refreshes: the first, and those after no change and after a large one. needs: workload
CALL bench.section('Stored hierarchies');
SELECT $$CALL hierroll.drop_hierarchy(%1$L, if_exists => true);
         CALL hierroll.create_hierarchy(%1$L, 'account', parent => 'parent_id');
         CALL hierroll.add_measure(%1$L, 'amount', 'opportunity', 'amount', 'account_id')$$ AS define,
       $$SELECT array_agg(regexp_replace(indexdef, ' INDEX .* USING', '') ORDER BY tablename, regexp_replace(indexdef, '.* USING', ''))
         FROM pg_indexes WHERE starts_with(tablename, %L)$$ AS indexes,
       $$SELECT rows_written FROM hierroll.runs WHERE name = 'sales' ORDER BY run DESC LIMIT 1$$ AS written \gset

-- Each run has a new hierarchy. The SQL fills the tables of another, and builds the indexes that a refresh builds.
CALL bench.time('first refresh', $$CALL hierroll.refresh('sales')$$, before => format(:'define', 'sales'),
                before_sql => format(:'define', 'by_hand'), sql => bench.slow($$
    INSERT INTO by_hand_summary
    SELECT node_id, 'amount', NULL, node_value::numeric(38, 2), (total_value - node_value)::numeric(38, 2), total_value::numeric(38, 2)
    FROM peer_rollup;

    WITH RECURSIVE down(id, parent_id, depth, root_id, ancestors, labels, label_path, route) AS (
        SELECT id, parent_id, 0, id, ARRAY[]::bigint[], ARRAY[id::text], '/' || id, ARRAY[id] FROM account
        WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, a.parent_id, depth + 1, root_id, down.id || ancestors,
               CASE WHEN depth < 9 THEN labels || a.id::text ELSE labels END, label_path || '/' || a.id, route || a.id
        FROM down JOIN account a ON a.parent_id = down.id
    ), walk AS (
        SELECT id, 1000 * row_number() OVER (ORDER BY route || side) AS step
        FROM down, (VALUES ('{}'::bigint[]), ('{9223372036854775807}')) sides(side)
    )
    INSERT INTO by_hand_node
    SELECT id, down.parent_id, id, depth, root_id, parents.parent_id IS NULL, 'ok', ancestors, NULL, label_path,
           labels[1], labels[2], labels[3], labels[4], labels[5], labels[6], labels[7], labels[8], labels[9], labels[10], first, last
    FROM down JOIN (SELECT id, min(step) AS first, max(step) AS last FROM walk GROUP BY id) ranges USING (id)
    LEFT JOIN (SELECT DISTINCT parent_id FROM account) parents ON parents.parent_id = down.id;

    CREATE INDEX ON by_hand_node (branch_start);
    CREATE INDEX ON by_hand_node (depth);
    CREATE INDEX ON by_hand_node (parent_id)
$$));
CALL bench.agree('stored totals', 'SELECT sum(total_value) FROM sales_summary', $$SELECT DISTINCT answer FROM bench.run WHERE work = 'one link'$$);
CALL bench.agree('stored nodes', $$SELECT (count(*), sum(cardinality(ancestors)))::text FROM sales_node$$, $$
    WITH RECURSIVE down(id, depth) AS (
        SELECT id, 0 FROM account WHERE parent_id IS NULL UNION ALL SELECT a.id, depth + 1 FROM down JOIN account a ON a.parent_id = down.id)
    SELECT (count(*), sum(depth))::text FROM down$$);
VACUUM (ANALYZE) sales_node, sales_summary;
CALL bench.time_copy('copy', 'sales_node (node_id)', 'sales_summary (node_id, measure_type)');
CALL bench.report('copy');
CALL bench.report('first refresh', against => 'copy', at_most => 1.6);

SELECT bench.runs('first refresh: SQL') > 0 AS has_peer \gset
\if :has_peer
CALL bench.agree('stored rows', $$SELECT count(*) FROM hierroll.verify('by_hand')$$, 'SELECT 0');
CALL bench.agree('stored indexes', format(:'indexes', 'sales_'), format(:'indexes', 'by_hand_'));
CALL hierroll.drop_hierarchy('by_hand');
\endif

CALL bench.time('refresh, nothing changed', $$CALL hierroll.refresh('sales')$$);
CALL bench.agree('rows written with nothing changed', :'written', 'SELECT 0');
CALL bench.report('refresh, nothing changed', against => 'scan', at_most => 1.6);
CALL bench.time('`verify`', $$SELECT count(*) FROM hierroll.verify('sales')$$);
CALL bench.expect('`verify`', 'SELECT 0');
CALL bench.report('`verify`', against => 'scan', at_most => 1.6);

CALL hierroll.add_measure('sales', 'deals', 'opportunity', NULL, 'account_id', aggregate => 'count');
CALL hierroll.add_measure('sales', 'largest', 'opportunity', 'amount', 'account_id', aggregate => 'max');
CALL hierroll.add_measure('sales', 'smallest', 'opportunity', 'amount', 'account_id', aggregate => 'min');
CALL hierroll.add_measure('sales', 'with partners', 'opportunity', 'amount', 'account_id, partner_id');
CALL hierroll.refresh('sales');
VACUUM (ANALYZE) sales_summary;
CALL bench.time('the same refresh with five measures', $$CALL hierroll.refresh('sales')$$);
CALL bench.agree('rows written for five measures', :'written', 'SELECT 0');
CALL bench.agree('five measures', 'SELECT array_agg(total_value ORDER BY measure_type) FROM sales_report WHERE depth = 0',
                 'SELECT ARRAY[sum(amount), count(*), max(amount), min(amount), sum(amount)] FROM opportunity');
CALL bench.report('the same refresh with five measures', against => 'refresh, nothing changed', at_most => 1.8);

-- Each run follows an update of another tenth of the facts, and no VACUUM but the server's own.
CREATE TABLE deal AS TABLE opportunity;
SELECT replace(format(:'define', 'sales'), 'opportunity', 'deal') \gexec
CALL hierroll.refresh('sales');
VACUUM (FREEZE, ANALYZE) deal, sales_node, sales_summary;
\set work 'refresh after a tenth of the facts changed'
CALL bench.time(:'work', $$CALL hierroll.refresh('sales')$$,
                before => format('UPDATE deal SET amount = amount + 1 WHERE id %% 10 = (SELECT bench.runs(%L))', :'work'));
CALL bench.agree(:'work', 'SELECT sum(total_value) FROM sales_summary',
                 'SELECT sum(amount * (depth + 1)) FROM deal JOIN sales_node ON node_id = account_id');
CALL bench.report(:'work', against => 'copy', at_most => 1);
DROP TABLE deal;

-- Each figure needs a new connection, since a peak never falls.
CALL bench.section('Memory, on one core');
CREATE PROCEDURE report_refresh_memory(work text, nodes bigint) LANGUAGE plpgsql
SET max_parallel_workers_per_gather = 0 SET max_parallel_maintenance_workers = 0 AS $$
DECLARE
    idle bigint := bench.idle_bytes();
    bytes numeric;
BEGIN
    CALL hierroll.refresh('sales');
    bytes := (bench.address_space('VmPeak') - idle)::numeric / nodes;
    CALL bench.add_line(work, bytes, memory => round(bytes) || ' bytes a node', at_most => 200);
END
$$;
SELECT format(:'define', 'sales') \gexec
\connect
CALL report_refresh_memory('a first `refresh`', :nodes);
\connect
CALL report_refresh_memory('a `refresh` with nothing changed', :nodes);
CALL hierroll.drop_hierarchy('sales');
