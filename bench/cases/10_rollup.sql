-- The plain rollups on one core and with workers, in scans of the facts and beside hand-written SQL. needs: workload
CALL bench.section('Rollup');
SELECT $$SELECT sum(total_value) FROM hierroll.rollup(%L, 'opportunity', 'amount', %L, parent => 'parent_id')$$ AS rollup \gset
SELECT format(:'rollup', 'account', 'account_id') AS one_link, format(:'rollup', 'account', 'account_id, partner_id') AS two_links \gset

SET max_parallel_workers_per_gather = 0;
CALL bench.time('one link, one core', :'one_link');
CALL bench.report('one link, one core', against => 'scan', at_most => 1.5);
CALL bench.time('two links, one core', :'two_links');
CALL bench.report('two links, one core', against => 'scan', at_most => 2.2);
CALL bench.time('two links, 300 levels, one core', format(:'rollup', 'deep_account', 'account_id, partner_id'));
CALL bench.report('two links, 300 levels, one core', against => 'scan', at_most => 2.2);

RESET max_parallel_workers_per_gather;
CALL bench.time_sql('one link', 'SELECT sum(total_value) FROM peer_rollup');
CALL bench.time('two links', :'two_links', sql => bench.slow('SELECT sum(total_value) FROM peer_rollup_two_links'));
CALL bench.report('two links', against => 'scan', at_most => 1.5);
CALL bench.expect('one link, one core', :'one_link');
CALL bench.expect('two links, one core', :'two_links');

-- A fact adds its amount once for each of its node's ancestors, so depths give the sum of totals.
CALL bench.agree('rollup, one link, 300 levels', format(:'rollup', 'deep_account', 'account_id'), $$
    WITH RECURSIVE down(id, levels) AS (
        SELECT id, 1 FROM deep_account WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, levels + 1 FROM down JOIN deep_account a ON a.parent_id = down.id
    )
    SELECT sum(amount * levels) FROM opportunity JOIN down ON down.id = account_id
$$);

-- SQL would take many minutes for every total here, so this checks those of the roots.
CALL bench.agree('rollup, two links, 300 levels', $$
    SELECT sum(total_value)
    FROM hierroll.rollup_as(NULL::bigint, 'deep_account', 'opportunity', 'amount', 'account_id, partner_id', parent => 'parent_id')
    WHERE node_id IN (SELECT id FROM deep_account WHERE parent_id IS NULL)
$$, $$
    WITH RECURSIVE down(id, root) AS (
        SELECT id, id FROM deep_account WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, root FROM down JOIN deep_account a ON a.parent_id = down.id
    )
    SELECT sum(amount * CASE WHEN a.root <> p.root THEN 2 ELSE 1 END)
    FROM opportunity JOIN down a ON a.id = account_id LEFT JOIN down p ON p.id = partner_id
$$);
