-- Other values and aggregates than a sum of numerics, in scans of the facts. needs: workload
CALL bench.section('Rollup');
CREATE TABLE float_opportunity AS SELECT id, account_id, partner_id, amount::float8 AS amount FROM opportunity;
CREATE TABLE weighted_account AS SELECT id, parent_id, (pick(id, 20, 100) / 100.0)::numeric(3, 2) AS share FROM account;

-- These have the aggregates of the facts at each node, and of those at or below it.
CREATE TABLE own AS SELECT account_id AS id, sum(amount), count(*), max(amount) FROM opportunity GROUP BY 1;
CREATE TABLE total AS
WITH RECURSIVE down(id, ancestors) AS (
    SELECT id, ARRAY[id] FROM account WHERE parent_id IS NULL
    UNION ALL
    SELECT a.id, ancestors || a.id FROM down JOIN account a ON a.parent_id = down.id
)
SELECT sum(sum), sum(count) AS count, max(max) FROM down JOIN own USING (id), unnest(ancestors) ancestor GROUP BY ancestor;
VACUUM (FREEZE, ANALYZE) float_opportunity, weighted_account, own, total;

SELECT $$SELECT sum(total_value) FROM hierroll.rollup(%L, %L, %L, 'account_id', 'id', 'parent_id', %s)$$ AS rollup \gset
CALL bench.time('`float8` values', format(:'rollup', 'account', 'float_opportunity', 'amount', $$aggregate => 'sum'$$));
CALL bench.expect('`float8` values', 'SELECT sum(sum) FROM total');
CALL bench.report('`float8` values', against => 'scan', at_most => 1.3);

CALL bench.time('`max`', format(:'rollup', 'account', 'opportunity', 'amount', $$aggregate => 'max'$$));
CALL bench.expect('`max`', 'SELECT sum(max) FROM total');
CALL bench.report('`max`', against => 'scan', at_most => 1.0);

CALL bench.time('`avg`', format(:'rollup', 'account', 'opportunity', 'amount', $$aggregate => 'avg'$$));
CALL bench.expect('`avg`', 'SELECT sum(sum / count) FROM total');
CALL bench.report('`avg`', against => 'scan', at_most => 1.2);

-- A fact adds its amount for its own node, and its share of that for each ancestor.
CALL bench.time('`weight`', format(:'rollup', 'weighted_account', 'opportunity', 'amount', $$weight => 'share'$$));
CALL bench.agree('`weight`', $$SELECT DISTINCT trim_scale(answer::numeric) FROM bench.run WHERE work = '`weight`'$$, $$
    WITH RECURSIVE down(id, factor) AS (
        SELECT id, 1::numeric FROM weighted_account WHERE parent_id IS NULL
        UNION ALL
        SELECT a.id, 1 + share * factor FROM down JOIN weighted_account a ON a.parent_id = down.id
    )
    SELECT trim_scale(sum(sum * factor)) FROM down JOIN own USING (id)
$$);
CALL bench.report('`weight`', against => 'scan', at_most => 1.3);

DROP TABLE float_opportunity, weighted_account, own, total;
