-- Links in an array against the same links as columns, and a timestamp's maximum against a number's. needs: workload
CALL bench.section('Rollup');
CREATE TABLE listed_opportunity AS
SELECT id, array_remove(ARRAY[account_id, partner_id], NULL) AS account_ids, amount FROM opportunity;
VACUUM (FREEZE, ANALYZE) listed_opportunity;

SELECT $$SELECT sum(total_value) FROM hierroll.rollup('account', %L, %L, %L, parent => 'parent_id', aggregate => %L)$$ AS rollup \gset
SELECT format(:'rollup', 'opportunity', 'amount', 'account_id, partner_id', 'sum') AS as_columns \gset
CALL bench.time('links as columns', :'as_columns');
CALL bench.time('links in an array', format(:'rollup', 'listed_opportunity', 'amount', 'account_ids', 'sum'));
CALL bench.report('links in an array', against => 'links as columns', at_most => 1.3);
CALL bench.expect('links in an array', :'as_columns');
DROP TABLE listed_opportunity;

CREATE TABLE timed_opportunity AS
SELECT account_id, amount, to_timestamp(1.7e9 + amount * 100) AS closed_at FROM opportunity;
VACUUM (FREEZE, ANALYZE) timed_opportunity;
CALL bench.time('`max` of a number', format(:'rollup', 'timed_opportunity', 'amount', 'account_id', 'max'));
CALL bench.time('`max` of a timestamp', format(:'rollup', 'timed_opportunity', 'closed_at', 'account_id', 'max'));
CALL bench.report('`max` of a timestamp', against => '`max` of a number', at_most => 1.2);
CALL bench.expect('`max` of a timestamp', format(:'rollup', 'timed_opportunity', 'extract(epoch FROM closed_at)', 'account_id', 'max'));
DROP TABLE timed_opportunity;
