-- The two times that other cases are measured against. The scan is on one core.
CALL bench.section('Rollup');

SET max_parallel_workers_per_gather = 0;
CALL bench.time('scan', 'SELECT sum(amount) FROM opportunity');
CALL bench.report('scan');
RESET max_parallel_workers_per_gather;

CALL bench.time('one link', $$
    SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id', parent => 'parent_id')
$$);
CALL bench.report('one link', against => 'scan', at_most => 0.75);
