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
