# shellcheck shell=bash disable=SC2154
# Incremental refresh against a full one, and what tracking costs writers. needs: workload

# time_increments NAME FACTS: over a copy of that many facts. Each run updates 1,000 of them.
time_increments() {
	sql -v name="$1" -v count="$2" <<-'SQL'
		CREATE TABLE deal AS SELECT * FROM opportunity WHERE id <= :count;
		VACUUM (FREEZE, ANALYZE) deal;
		CALL hierroll.add_measure('tracked', 'amount', 'deal', 'amount', 'account_id', replace => true);
		CALL hierroll.track_changes('tracked');
		CALL hierroll.refresh('tracked');
		VACUUM (ANALYZE) tracked_node, tracked_summary;
		CALL bench.time(:'name', $$CALL hierroll.refresh('tracked')$$, runs => 5, before => $$
		    UPDATE deal SET amount = amount + 1 WHERE ctid = ANY (ARRAY(SELECT ctid FROM deal LIMIT 1000))
		$$);
		CALL bench.agree(:'name', $$SELECT mode || facts FROM hierroll.runs WHERE name = 'tracked' ORDER BY run DESC LIMIT 1$$,
		                 $$SELECT 'incremental2000'$$);
	SQL
}

# time_inserts NAME: records the seconds that four clients take for 100,000 single-row inserts.
time_inserts() {
	local rate
	rate=$(pgbench -n -c 4 -j 2 -t 8000 -f "$scratch/insert.sql" | sed -n 's/^tps = \([0-9.]*\).*/\1/p')
	sql -c "CALL bench.record('$1', 100000 / $rate)"
}

time_copy() {
	sql -c "CALL bench.time('$1', \$\$COPY deal FROM '$scratch/bench/deals'\$\$, runs => 1)"
}

sql -c "CALL hierroll.create_hierarchy('tracked', 'account', parent => 'parent_id')"
time_increments 'refresh after 1,000 changes, a tenth of the facts' $((FACTS / 10))
sql -c 'DROP TABLE deal'
time_increments 'refresh after 1,000 changes' "$FACTS"
sql <<'SQL'
CALL bench.time('tracked refresh, nothing changed', $$CALL hierroll.refresh('tracked')$$, runs => 10);
CALL bench.time('tracked refresh, full', $$CALL hierroll.refresh('tracked', full_refresh => true)$$, runs => 2);
CALL bench.agree('incremental refresh', $$SELECT sum(rows_written) FROM (
    SELECT * FROM hierroll.runs WHERE name = 'tracked' ORDER BY run DESC LIMIT 2) full_runs$$, 'SELECT 0');
SQL

cat >"$scratch/insert.sql" <<SQL
\\set node random(1, $NODES)
INSERT INTO deal VALUES (0, :node * 2654435761 % 4294967291, NULL, 12.34);
SQL
sql -c "COPY (SELECT * FROM opportunity LIMIT $((FACTS / 50))) TO '$scratch/bench/deals'"
for _ in 1 2 3; do
	sql -c "CALL hierroll.track_changes('tracked')" -c "CALL hierroll.refresh('tracked')"
	time_inserts '100,000 single-row inserts, tracked'
	time_copy 'COPY of a fiftieth of the facts, tracked'
	sql -c "CALL hierroll.track_changes('tracked', enable => false)"
	time_inserts '100,000 single-row inserts, untracked'
	time_copy 'COPY of a fiftieth of the facts, untracked'
done

sql <<'SQL'
CALL bench.report('refresh after 1,000 changes, times as fast as a full one',
                  bench.ratio('tracked refresh, full', 'refresh after 1,000 changes'), at_least => 20);
CALL bench.report('the same, against a tenth of the facts',
                  bench.ratio('refresh after 1,000 changes', 'refresh after 1,000 changes, a tenth of the facts'), at_most => 2);
CALL bench.report('tracked refresh with nothing changed, times as fast as a full one',
                  bench.ratio('tracked refresh, full', 'tracked refresh, nothing changed'), at_least => 200);
CALL bench.report('tracked single-row inserts, share of the untracked rate',
                  bench.ratio('100,000 single-row inserts, untracked', '100,000 single-row inserts, tracked'), at_least => 0.8);
CALL bench.report('tracked COPY, times the untracked time',
                  bench.ratio('COPY of a fiftieth of the facts, tracked', 'COPY of a fiftieth of the facts, untracked'));
CALL hierroll.drop_hierarchy('tracked');
DROP TABLE deal;
SQL
