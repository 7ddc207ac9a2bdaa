-- The two times that other cases are measured against.
CALL bench.time('scan', 'SELECT sum(amount) FROM opportunity', runs => 5);
CALL bench.time('rollup, one link', $$
    SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id', parent => 'parent_id')
$$, runs => 5);
