-- One branch, and the reports that read the sources, with and without an index on the link. needs: workload
CALL bench.section('Branches and reports');
SELECT node_id AS top FROM hierroll.rollup_as(NULL::bigint, 'account', 'account', '1', 'id', parent => 'parent_id')
ORDER BY abs(total_value - 30), node_id LIMIT 1 \gset
SELECT format($$WITH RECURSIVE down(id, route) AS (
                    SELECT id, ARRAY[id] FROM account WHERE id = %s
                    UNION ALL
                    SELECT a.id, route || a.id FROM down JOIN account a ON a.parent_id = down.id) $$, :top) AS down,
       $$SELECT sum(total_value) FROM hierroll.rollup(%L, 'opportunity', 'amount', 'account_id', 'id', 'parent_id', root => %L::bigint)$$ AS rollup,
       format($$SELECT sum(value) FROM hierroll.drill('explained', 'amount', %s)$$, :top) AS drill \gset
SELECT :'down' || 'SELECT sum(amount) FROM down JOIN opportunity ON account_id = down.id' AS drill_by_hand \gset

CALL hierroll.create_hierarchy('explained', 'account', parent => 'parent_id');
CALL hierroll.add_measure('explained', 'amount', 'opportunity', 'amount', 'account_id');
CALL bench.time('`drill`, without an index on the link', :'drill', sql => :'drill_by_hand');
CALL bench.report('`drill`, without an index on the link', against => 'scan', at_most => 1.2);

-- Here one node in a thousand is missing, so its own facts and those below it are lost. The branch of
-- the first node is all but those, and a few that hang from a top above it.
CREATE TABLE topped_account AS
SELECT id_of(i) AS id, CASE WHEN i = 1 OR (i % 100 = 1 AND i > :nodes / 2) THEN 0 ELSE id_of(pick(i, 1, i - 1)) END AS parent_id
FROM generate_series(1, :nodes) i WHERE i % 1000 > 0 OR i <= :nodes / 2
UNION ALL SELECT 0, NULL ORDER BY 1;
ALTER TABLE topped_account ADD PRIMARY KEY (id);
CREATE INDEX ON topped_account (parent_id);
CREATE TABLE reached AS
WITH RECURSIVE down(id, depth, is_in_branch) AS (
    SELECT 0::bigint, 0, false
    UNION ALL
    SELECT a.id, depth + 1, is_in_branch OR a.id = id_of(1) FROM down JOIN topped_account a ON a.parent_id = down.id
)
SELECT depth, is_in_branch, sum(amount) AS amount FROM down JOIN opportunity ON account_id = down.id GROUP BY 1, 2;
VACUUM (FREEZE, ANALYZE) topped_account;

CALL hierroll.create_hierarchy('lossy', 'topped_account', parent => 'parent_id');
CALL hierroll.add_measure('lossy', 'amount', 'opportunity', 'amount', 'account_id');
CALL bench.time('`reconcile`', $$SELECT (sum(value), sum(value) FILTER (WHERE bucket = 'placed'))::text FROM hierroll.reconcile('lossy', 'amount')$$);
CALL bench.expect('`reconcile`', 'SELECT ((SELECT sum(amount) FROM opportunity), sum(amount))::text FROM reached');
CALL bench.report('`reconcile`', against => 'scan', at_most => 1.5);
CALL bench.time('`unplaced`', $$SELECT sum(value) FROM hierroll.unplaced('lossy', 'amount')$$);
CALL bench.expect('`unplaced`', 'SELECT (SELECT sum(amount) FROM opportunity) - sum(amount) FROM reached');
CALL bench.report('`unplaced`', against => 'scan', at_most => 1.5);
CALL hierroll.drop_hierarchy('lossy');

CREATE INDEX opportunity_account ON opportunity (account_id);
CHECKPOINT;
CALL bench.time('`drill`', :'drill', sql => :'drill_by_hand');
CALL bench.report('`drill`', at_most => 0.02);
CALL hierroll.drop_hierarchy('explained');

CALL bench.time('`rollup` with `root`', format(:'rollup', 'account', :top), sql => :'down' || $$
    SELECT sum(total) FROM (SELECT sum(amount) AS total FROM down JOIN opportunity ON account_id = down.id, unnest(route) ancestor GROUP BY ancestor) t
$$);
CALL bench.report('`rollup` with `root`', against => 'SQL', at_most => 3, plus_ms => 1);

-- Ancestors go on above the branch, so the query climbs from its top too.
CALL bench.time('`flatten` with `root`', format($$
    SELECT sum(cardinality(ancestors)) FROM hierroll.flatten('account', parent => 'parent_id', root => %s)
$$, :top), sql => :'down' || format($$, up(id) AS (
        SELECT parent_id FROM account WHERE id = %s UNION ALL SELECT parent_id FROM up JOIN account USING (id))
    SELECT sum(cardinality(route[2:] || ARRAY(SELECT id FROM up WHERE id IS NOT NULL))) FROM down
$$, :top));
CALL bench.report('`flatten` with `root`', against => 'SQL', at_most => 3, plus_ms => 1);

CALL bench.time('`ancestry` with `ancestor`', format($$
    SELECT sum(distance) FROM hierroll.ancestry('account', parent => 'parent_id', ancestor => %L)
$$, :top), sql => :'down' || 'SELECT sum(cardinality(route) - 1) FROM down');
CALL bench.report('`ancestry` with `ancestor`', against => 'SQL', at_most => 3, plus_ms => 1);

SET client_min_messages = error;
\set work 'a `root` with 99% of the nodes'
CALL bench.time('the whole call', format(:'rollup', 'topped_account', NULL));
CALL bench.time(:'work', format(:'rollup', 'topped_account', id_of(1)));
CALL bench.expect(:'work', 'SELECT sum(amount * depth) FROM reached WHERE is_in_branch');
CALL bench.report(:'work', against => 'the whole call', at_most => 1.2);

DROP INDEX opportunity_account;
DROP TABLE topped_account, reached;
