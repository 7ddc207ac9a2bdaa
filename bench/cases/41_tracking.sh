# shellcheck shell=bash disable=SC2154
# Incremental refresh against a full one, and what tracking costs writers. needs: workload

# time_increments WORK FACTS: tracks a copy of that many facts. Each run updates another 1,000 of them.
time_increments() {
	sql -v work="$1" -v count="$2" <<-'SQL'
		CREATE TABLE deal AS SELECT * FROM opportunity WHERE id <= :count;
		VACUUM (FREEZE, ANALYZE) deal;
		CALL hierroll.add_measure('tracked', 'amount', 'deal', 'amount', 'account_id', replace => true);
		CALL hierroll.track_changes('tracked');
		CALL hierroll.refresh('tracked');
		VACUUM (ANALYZE) tracked_node, tracked_summary;
		CALL bench.time(:'work', $$CALL hierroll.refresh('tracked')$$, before => format(
		    'UPDATE deal SET amount = amount + 1 WHERE (id - 1) / 1000 = (SELECT bench.runs(%L))', :'work'));
		CALL bench.agree(:'work', $$SELECT mode || facts FROM hierroll.runs WHERE name = 'tracked' ORDER BY run DESC LIMIT 1$$,
		                 $$SELECT 'incremental2000'$$);
	SQL
}

# time_inserts WORK TABLE: records the time that four clients take, with a commit for each row.
time_inserts() {
	local rate
	rate=$(pgbench -n -c 4 -j 2 -t "$each" -f - <<-SQL | sed -n 's/^tps = \([0-9.]*\).*/\1/p'
		\\set node random(1, $NODES)
		INSERT INTO $2 VALUES (0, :node * 2654435761 % 4294967291, NULL, 12.34);
	SQL
	)
	sql -c "CALL bench.record('$1', $inserts / $rate)"
}

sql -c "CALL bench.section('Stored hierarchies')" -c "CALL hierroll.create_hierarchy('tracked', 'account', parent => 'parent_id')"
time_increments 'the same with a tenth of the facts' $((FACTS / 10))
sql -c 'DROP TABLE deal'
time_increments 'tracked refresh after 1,000 changed facts' "$FACTS"
sql <<'SQL'
CALL bench.time('tracked refresh, nothing changed', $$CALL hierroll.refresh('tracked')$$);
CALL bench.time('a full refresh', $$CALL hierroll.refresh('tracked', full_refresh => true)$$);
CALL bench.agree('incremental refresh', $$SELECT sum(rows_written) FROM (
    SELECT * FROM hierroll.runs WHERE name = 'tracked' ORDER BY run DESC LIMIT bench.runs('a full refresh')) full_runs$$, 'SELECT 0');
CALL bench.report('a full refresh');
CALL bench.report('tracked refresh after 1,000 changed facts', against => 'a full refresh', at_least => 20);
CALL bench.report('tracked refresh after 1,000 changed facts', against => 'the same with a tenth of the facts', at_most => 2);
CALL bench.report('tracked refresh, nothing changed', against => 'a full refresh', at_least => 200);
CREATE TABLE untracked_deal (LIKE deal INCLUDING ALL);
SQL

each=$((FACTS / 2000))
inserts=$((each * 4))
work="$inserts tracked single-row inserts, four clients"
while [ "$(sql -At -c "SELECT bench.needs_run('$work')")" = t ]; do
	time_inserts "$work" deal
	time_inserts 'untracked inserts' untracked_deal
done

# Each COPY follows a refresh, since a log that has grown too long stops, and then costs nothing.
sql -v inserts="$work" -v work="tracked \`COPY\` of $((FACTS / 50)) rows" -v file="$scratch/bench/deals" <<'SQL'
CALL bench.report(:'inserts', against => 'untracked inserts', at_least => 0.8);
COPY (SELECT * FROM opportunity LIMIT :facts / 50) TO :'file';
CALL bench.time(:'work', format('COPY deal FROM %L', :'file'), before => $$CALL hierroll.refresh('tracked')$$,
                sql => format('COPY untracked_deal FROM %L', :'file'));
CALL bench.report(:'work', against => 'SQL');
CALL hierroll.drop_hierarchy('tracked');
DROP TABLE deal, untracked_deal;
SQL
