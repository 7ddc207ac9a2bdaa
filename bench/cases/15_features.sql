-- needs: workload
-- Several parents, groups and distinct counts, against the one-link rollup.

-- 3% of the nodes get a second parent, from among the earlier nodes as the first is.
CREATE UNLOGGED TABLE shared_account AS
SELECT id, parent_id FROM account
UNION ALL
SELECT id_of(i), id_of(pick(i, 8, i - 1)) FROM generate_series(2, :nodes) i WHERE pick(i, 7, 100) <= 3;
CREATE INDEX ON shared_account (parent_id);

CREATE UNLOGGED TABLE sale AS
SELECT id, account_id, amount, make_date(2025, pick(id, 9, 12)::int, 1) AS month, pick(id, 10, 100000)::int AS customer_id
FROM opportunity;
VACUUM (FREEZE, ANALYZE) shared_account, sale;

CALL bench.beside_peer('rollup, several parents', $$
    SELECT sum(total_value)
    FROM hierroll.rollup('shared_account', 'opportunity', 'amount', 'account_id', 'id', 'parent_id', several_parents => true)
$$, $$
    WITH RECURSIVE below(ancestor, id) AS (
        SELECT id, id FROM account
        UNION
        SELECT below.ancestor, a.id FROM below JOIN shared_account a ON a.parent_id = below.id
    ), own AS (
        SELECT account_id AS id, sum(amount) AS amount FROM opportunity GROUP BY 1
    )
    SELECT sum(total) FROM (SELECT sum(amount) AS total FROM below JOIN own USING (id) GROUP BY ancestor) t
$$);

\set monthly 'hierroll.rollup(''account'', ''sale'', ''amount'', ''account_id'', parent => ''parent_id'', group_by => ''month'')'
CALL bench.beside_peer('rollup, 12 months', 'SELECT sum(total_value) FROM ' || :'monthly', $$
    WITH RECURSIVE up(id, month, amount) AS (
        SELECT account_id, month, sum(amount) FROM sale GROUP BY 1, 2
        UNION ALL
        (WITH step AS (TABLE up)
         SELECT parent_id, month, sum(amount) FROM step JOIN account USING (id) WHERE parent_id IS NOT NULL GROUP BY 1, 2)
    )
    SELECT sum(total) FROM (SELECT sum(amount) AS total FROM up GROUP BY id, month) t
$$);

-- The cost of its further rows: what a function takes to hand them all over ready made, less what
-- it takes for one row a node.
CREATE UNLOGGED TABLE monthly AS SELECT * FROM :monthly;
CREATE UNLOGGED TABLE plain AS SELECT * FROM hierroll.rollup('account', 'sale', 'amount', 'account_id', parent => 'parent_id');
VACUUM (FREEZE) monthly, plain;
CREATE FUNCTION rows_of(name text) RETURNS SETOF monthly LANGUAGE plpgsql AS $$BEGIN RETURN QUERY EXECUTE 'TABLE ' || name; END$$;
CALL bench.time('returning the rows of 12 months, ready made', $$SELECT sum(total_value) FROM rows_of('monthly')$$);
CALL bench.time('returning one row a node, ready made', $$SELECT sum(total_value) FROM rows_of('plain')$$);
DROP TABLE monthly, plain CASCADE;

CALL bench.beside_peer('rollup, count_distinct', $$
    SELECT sum(total_value)
    FROM hierroll.rollup('account', 'sale', 'customer_id', 'account_id', parent => 'parent_id', aggregate => 'count_distinct')
$$, $$
    SELECT sum(total)
    FROM (SELECT count(DISTINCT customer_id) AS total
          FROM sale JOIN peer_flatten ON node_id = account_id, unnest(ancestors || node_id) ancestor GROUP BY ancestor) t
$$);
DROP TABLE shared_account, sale;

CALL bench.report('several parents, times one link', bench.ratio('rollup, several parents', 'rollup, one link'), at_most => 2.5);
CALL bench.report('12 months less the further rows, times one link',
    (bench.seconds('rollup, 12 months') - bench.seconds('returning the rows of 12 months, ready made')
     + bench.seconds('returning one row a node, ready made')) / bench.seconds('rollup, one link'), at_most => 3);
CALL bench.report('count_distinct, times one link', bench.ratio('rollup, count_distinct', 'rollup, one link'), at_most => 6);
