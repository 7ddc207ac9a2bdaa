-- Several parents, paths, groups, distinct counts and fact ids. needs: workload
CALL bench.section('Rollup');

-- 3% of the nodes get a second parent, from among the earlier nodes as the first is.
CREATE TABLE shared_account AS
SELECT id, parent_id FROM account
UNION ALL
SELECT id_of(i), id_of(pick(i, 8, i - 1)) FROM generate_series(2, :nodes) i WHERE pick(i, 7, 100) <= 3;
CREATE INDEX ON shared_account (parent_id);

CREATE TABLE sale AS
SELECT id, account_id, amount, make_date(2025, pick(id, 9, 12)::int, 1) AS month, pick(id, 10, 100000)::int AS customer_id
FROM opportunity;

CREATE TABLE path_account AS
SELECT node_id AS id, array_to_string(ancestors, '/') AS path
FROM hierroll.flatten_as(NULL::bigint, 'account', parent => 'parent_id', include_self => true, root_first => true) ORDER BY 1;
VACUUM (FREEZE, ANALYZE) shared_account, sale, path_account;
CHECKPOINT;

CALL bench.time('3% of nodes with a second parent', $$
    SELECT sum(total_value)
    FROM hierroll.rollup('shared_account', 'opportunity', 'amount', 'account_id', 'id', 'parent_id', several_parents => true)
$$, sql => bench.slow($$
    WITH RECURSIVE below(ancestor, id) AS (
        SELECT id, id FROM account
        UNION
        SELECT below.ancestor, a.id FROM below JOIN shared_account a ON a.parent_id = below.id
    ), own AS (
        SELECT account_id AS id, sum(amount) AS amount FROM opportunity GROUP BY 1
    )
    SELECT sum(total) FROM (SELECT sum(amount) AS total FROM below JOIN own USING (id) GROUP BY ancestor) t
$$));
CALL bench.report('3% of nodes with a second parent', against => 'one link', at_most => 2.5);

-- Here a node has 3,500 rows below it on average, and its ancestors overlap with every other's.
CREATE TABLE dense AS
SELECT DISTINCT i AS id, CASE WHEN i > 1 THEN pick(i, 11 + nth, i - 1) END AS parent_id
FROM generate_series(1, 40000) i, generate_series(0, 2) nth;
CALL bench.time('40,000 nodes with three parents each', $$
    SELECT sum(total_value) FROM hierroll.rollup('dense', 'dense', '1', id => 'id', parent => 'parent_id', several_parents => true)
$$);
CALL bench.report('40,000 nodes with three parents each', at_most => 1);

CALL bench.time('12 monthly groups', $$
    SELECT sum(total_value) FROM hierroll.rollup('account', 'sale', 'amount', 'account_id', parent => 'parent_id', group_by => 'month')
$$, sql => bench.slow($$
    WITH RECURSIVE up(id, month, amount) AS (
        SELECT account_id, month, sum(amount) FROM sale GROUP BY 1, 2
        UNION ALL
        (WITH step AS (TABLE up)
         SELECT parent_id, month, sum(amount) FROM step JOIN account USING (id) WHERE parent_id IS NOT NULL GROUP BY 1, 2)
    )
    SELECT sum(total) FROM (SELECT sum(amount) AS total FROM up GROUP BY id, month) t
$$));
CALL bench.report('12 monthly groups', against => 'scan', at_most => 4.5);

CALL bench.time('`count_distinct` of 100,000 values', $$
    SELECT sum(total_value)
    FROM hierroll.rollup('account', 'sale', 'customer_id', 'account_id', parent => 'parent_id', aggregate => 'count_distinct')
$$, sql => bench.slow($$
    SELECT sum(total)
    FROM (SELECT count(DISTINCT customer_id) AS total
          FROM sale JOIN peer_flatten ON node_id = account_id, unnest(ancestors || node_id) ancestor GROUP BY ancestor) t
$$));
CALL bench.report('`count_distinct` of 100,000 values', against => 'scan', at_most => 3.5);

SELECT $$SELECT DISTINCT answer FROM bench.run WHERE work = 'one link'$$ AS one_link \gset
CALL bench.time('`fact_id`', $$
    SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id', parent => 'parent_id', fact_id => 'id')
$$);
CALL bench.expect('`fact_id`', :'one_link');
CALL bench.report('`fact_id`', against => 'scan', at_most => 3.5);

CALL bench.time('a hierarchy given by paths', $$
    SELECT sum(total_value) FROM hierroll.rollup('path_account', 'opportunity', 'amount', 'account_id', 'id', path_to_root => 'path')
$$);
CALL bench.expect('a hierarchy given by paths', :'one_link');
CALL bench.report('a hierarchy given by paths', against => 'scan', at_most => 1.6);

DROP TABLE shared_account, sale, path_account, dense;
