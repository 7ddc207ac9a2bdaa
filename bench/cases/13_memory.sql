-- Peak memory, on one core so that one process holds all of it. needs: workload
-- Each figure needs a new connection, since a peak never falls.
CALL bench.section('Memory, on one core');
CREATE TABLE few_opportunities AS SELECT * FROM opportunity WHERE id <= :facts / 10;
VACUUM (FREEZE, ANALYZE) few_opportunities;

CREATE PROCEDURE report_memory(work text, call text, nodes bigint) LANGUAGE plpgsql SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    idle bigint := bench.idle_bytes();
    bytes numeric;
BEGIN
    EXECUTE 'SELECT count(*) FROM ' || call;
    bytes := (bench.address_space('VmPeak') - idle)::numeric / nodes;
    CALL bench.add_line(work, bytes, memory => round(bytes) || ' bytes a node', at_most => 200);
END
$$;

\connect
CALL report_memory('`rollup` with two links',
    $$hierroll.rollup('account', 'opportunity', 'amount', 'account_id, partner_id', parent => 'parent_id')$$, :nodes);
\connect
CALL report_memory('`rollup` with two links and a tenth of the facts',
    $$hierroll.rollup('account', 'few_opportunities', 'amount', 'account_id, partner_id', parent => 'parent_id')$$, :nodes);
\connect
CALL report_memory('`flatten` with text ids', $$hierroll.flatten('account', parent => 'parent_id')$$, :nodes);

DROP TABLE few_opportunities;
