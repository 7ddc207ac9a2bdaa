-- needs: workload
-- Each figure needs a new connection, since a peak never falls. The 4 MB of work_mem are counted in.
CREATE VIEW few_opportunities AS SELECT * FROM opportunity WHERE id <= :facts / 10;

\connect
SET work_mem = '4MB';
SELECT bench.peak_bytes() AS before \gset
SELECT count(*) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id, partner_id', parent => 'parent_id') \gset
CALL bench.report('rollup, two links, peak bytes a node', (bench.peak_bytes() - :before) / :nodes, at_most => 200);

\connect
SET work_mem = '4MB';
SELECT bench.peak_bytes() AS before \gset
SELECT count(*) FROM hierroll.rollup('account', 'few_opportunities', 'amount', 'account_id, partner_id', parent => 'parent_id') \gset
CALL bench.report('the same with a tenth of the facts', (bench.peak_bytes() - :before) / :nodes, at_most => 200);

\connect
SET work_mem = '4MB';
SELECT bench.peak_bytes() AS before \gset
SELECT count(*) FROM hierroll.flatten('account', parent => 'parent_id') \gset
CALL bench.report('flatten, peak bytes a node', (bench.peak_bytes() - :before) / :nodes, at_most => 200);

DROP VIEW few_opportunities;
