-- needs: workload
-- The plain rollups, in scans of the facts.
CALL bench.beside_peer('rollup, one link', $$
    SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id', parent => 'parent_id')
$$, 'SELECT sum(total_value) FROM peer_rollup');

CALL bench.beside_peer('rollup, two links', $$
    SELECT sum(total_value)
    FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id, partner_id', parent => 'parent_id')
$$, 'SELECT sum(total_value) FROM peer_rollup_two_links');

-- A fact adds its amount once for each of its node's ancestors, so depths give the sum of totals.
CALL bench.agree('rollup, one link, 300 levels', $$
    SELECT sum(total_value) FROM hierroll.rollup('deep_account', 'opportunity', 'amount', 'account_id', parent => 'parent_id')
$$, $$
    WITH RECURSIVE down(id, levels) AS (
        SELECT id, 1 FROM deep_account WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, levels + 1 FROM down JOIN deep_account a ON a.parent_id = down.id
    )
    SELECT sum(amount * levels) FROM opportunity JOIN down ON down.id = account_id
$$);

CALL bench.time('rollup, two links, 300 levels', $$
    SELECT sum(total_value)
    FROM hierroll.rollup('deep_account', 'opportunity', 'amount', 'account_id, partner_id', parent => 'parent_id')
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

CALL bench.time('scan', 'SELECT sum(amount) FROM opportunity');
CALL bench.report('rollup, one link, in scans', bench.ratio('rollup, one link', 'scan'), at_most => 1.5);
CALL bench.report('rollup, two links, in scans', bench.ratio('rollup, two links', 'scan'), at_most => 2.2);
CALL bench.report('rollup, two links, 300 levels, in scans', bench.ratio('rollup, two links, 300 levels', 'scan'), at_most => 2.2);
