-- What reads a stored hierarchy: its pictures and its bridge. needs: workload
CALL bench.section('Reading a stored hierarchy');
CALL hierroll.create_hierarchy('drawn', 'account', parent => 'parent_id');
CALL hierroll.add_measure('drawn', 'amount', 'opportunity', 'amount', 'account_id');
CALL hierroll.refresh('drawn');
VACUUM (ANALYZE) drawn_node, drawn_summary;

CALL bench.time('`tree` with `max_depth => 1`', $$SELECT sum(total_value) FROM hierroll.tree('drawn', 'amount', max_depth => 1)$$,
                sql => $$SELECT sum(total_value) FROM drawn_report WHERE depth <= 1$$);
CALL bench.report('`tree` with `max_depth => 1`', against => 'scan', at_most => 0.02);

-- The first box is the root's, which holds every fact.
CALL bench.time('`chart`', $$SELECT replace(substring(hierroll.chart('drawn', 'amount') FROM '<title>\d+: ([^<]*)'), ',', '')$$);
CALL bench.expect('`chart`', 'SELECT sum(amount) FROM opportunity');
CALL bench.report('`chart`', against => 'scan', at_most => 0.2);

SELECT id AS top FROM (SELECT id_of(i) AS id FROM generate_series(:nodes / 30, :nodes / 30 + 200) i) candidate
ORDER BY abs((SELECT count(*) FROM drawn_ancestry WHERE ancestor_id = id) - 30), id LIMIT 1 \gset
CALL bench.time('a branch from the bridge', format('SELECT sum(distance) FROM drawn_ancestry WHERE ancestor_id = %s', :top), sql => format($$
    WITH RECURSIVE down(id, distance) AS (
        SELECT id, 0 FROM account WHERE id = %s UNION ALL SELECT a.id, distance + 1 FROM down JOIN account a ON a.parent_id = down.id)
    SELECT sum(distance) FROM down$$, :top));
CALL bench.report('a branch from the bridge', against => 'SQL');

-- A pivot table. With two links it has to read each node's children.
CALL hierroll.add_measure('drawn', 'signed', 'opportunity', 'amount', 'account_id', weight => 'CASE pick(id, 8, 5) WHEN 1 THEN -1 ELSE 1 END');
CALL hierroll.add_measure('drawn', 'shared', 'opportunity', 'amount', 'account_id, partner_id');
CALL hierroll.refresh('drawn');
VACUUM (FULL, ANALYZE) drawn_node, drawn_summary;
VACUUM drawn_node, drawn_summary;
SELECT $$SELECT sum(sum) FROM (SELECT sum(additive_value) FROM drawn_report WHERE measure_type = %L GROUP BY level_2, level_3) pivot$$ AS pivot,
       $$SELECT total_value FROM drawn_report WHERE measure_type = %L AND depth = 0$$ AS total \gset
SELECT format($$CALL bench.time(%1$L, %2$L)$$, work, format(:'pivot', measure)), format($$CALL bench.expect(%1$L, %2$L)$$, work, format(:'total', measure)),
       format($$CALL bench.report(%L, against => 'scan')$$, work)
FROM (VALUES ('amount', 'a pivot of `additive_value`'), ('signed', 'a pivot of `additive_value`, with signs'),
             ('shared', 'a pivot of `additive_value`, two links')) v (measure, work) \gexec
CALL hierroll.drop_hierarchy('drawn');
