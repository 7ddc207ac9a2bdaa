# shellcheck shell=bash disable=SC2154
# What tracking costs writers. needs: workload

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

sql <<'SQL'
CALL bench.section('Stored hierarchies');
CREATE TABLE deal AS TABLE opportunity;
VACUUM (FREEZE, ANALYZE) deal;
CALL hierroll.create_hierarchy('tracked', 'account', parent => 'parent_id');
CALL hierroll.add_measure('tracked', 'amount', 'deal', 'amount', 'account_id');
CALL hierroll.track_changes('tracked');
CALL hierroll.refresh('tracked');
CREATE TABLE untracked_deal (LIKE deal INCLUDING ALL);
SQL

each=$((FACTS / 2000))
inserts=$((each * 4))
work="$inserts tracked single-row inserts, four clients"
while [ "$(sql -At -c "SELECT bench.needs_run('$work')")" = t ]; do
	time_inserts "$work" deal
	time_inserts 'untracked inserts' untracked_deal
done

sql -v inserts="$work" -v file="$scratch/bench/deals" <<'SQL'
CALL bench.report(:'inserts', against => 'untracked inserts', at_least => 0.85);
CREATE TABLE new_deal AS SELECT * FROM opportunity LIMIT :facts / 50;
COPY new_deal TO :'file';
SQL

# time_bulk_write COMMAND STATEMENT: the statement has %s for its table. Each run follows a refresh, since a
# log that has grown too long stops, and then costs nothing. The last refresh shows that every row was logged.
time_bulk_write() {
	sql -v work="tracked \`$1\` of $((FACTS / 50)) rows" -v statement="$2" <<-'SQL'
		CALL bench.time(:'work', format(:'statement', 'deal'), before => $$CALL hierroll.refresh('tracked')$$,
		                sql => format(:'statement', 'untracked_deal'));
		CALL hierroll.refresh('tracked');
		CALL bench.agree(:'work', $$SELECT mode || facts FROM hierroll.runs WHERE name = 'tracked' ORDER BY run DESC LIMIT 1$$,
		                 $$SELECT 'incremental' || count(*) FROM new_deal$$);
		CALL bench.report(:'work', against => 'SQL', at_most => 2);
	SQL
}

time_bulk_write COPY "COPY %s FROM '$scratch/bench/deals'"
time_bulk_write INSERT 'INSERT INTO %s TABLE new_deal'
sql <<'SQL'
CALL hierroll.drop_hierarchy('tracked');
DROP TABLE deal, untracked_deal, new_deal;
SQL
