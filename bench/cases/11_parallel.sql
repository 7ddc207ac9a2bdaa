-- needs: workload
-- One worker beside the leader, against the one-core scan.
\set one_link 'SELECT sum(total_value) FROM hierroll.rollup(''account'', ''opportunity'', ''amount'', ''account_id'', parent => ''parent_id'')'
\set two_links 'SELECT sum(total_value) FROM hierroll.rollup(''account'', ''opportunity'', ''amount'', ''account_id, partner_id'', parent => ''parent_id'')'

SELECT (:one_link) AS one_link_alone, (:two_links) AS two_links_alone \gset
SET max_parallel_workers_per_gather = 1;
CALL bench.agree('rollup, one link, one worker', :'one_link', 'SELECT ' || :'one_link_alone');
CALL bench.agree('rollup, two links, one worker', :'two_links', 'SELECT ' || :'two_links_alone');
CALL bench.time('rollup, one link, one worker', :'one_link', runs => 5);
CALL bench.time('rollup, two links, one worker', :'two_links', runs => 5);

CALL bench.report('rollup, one link, one worker, in one-core scans', bench.ratio('rollup, one link, one worker', 'scan'), at_most => 1.0);
CALL bench.report('rollup, two links, one worker, in one-core scans', bench.ratio('rollup, two links, one worker', 'scan'), at_most => 1.5);
