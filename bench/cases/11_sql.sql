-- The plain rollups beside hand-written SQL. needs: workload
CALL bench.section('Rollup');
CALL bench.time_sql('one link', 'SELECT sum(total_value) FROM peer_rollup');

CALL bench.time('two links', $$
    SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id, partner_id', parent => 'parent_id')
$$, sql => bench.slow('SELECT sum(total_value) FROM peer_rollup_two_links'));
CALL bench.report('two links', against => 'scan');
