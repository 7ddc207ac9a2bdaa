# shellcheck shell=bash disable=SC2154
# needs: workload
# The same hand-written SQL in DuckDB, on two threads. Its times leave out copying the data to it.

# beside_duckdb WORK OURS THEIRS
beside_duckdb() {
	local output
	output=$(printf '%s\n' 'SET threads = 2;' '.timer on' "$3;" "$3;" | "$duckdb" -list -noheader peer.duckdb)
	sql -v work="$1" -v ours="$2" -v answer="$(head -n 1 <<<"$output")" \
		-v seconds="$(awk '/^Run Time/ { print $5 }' <<<"$output" | sort -n | head -n 1)" <<-'SQL'
			CALL bench.record(:'work' || ': DuckDB', :seconds);
			CALL bench.agree(:'work' || ': DuckDB', :'ours', format('SELECT %L', :'answer'));
		SQL
}

if duckdb=$(command -v "${DUCKDB:-duckdb}"); then
	sql -c '\copy account TO account.csv CSV' -c '\copy opportunity TO opportunity.csv CSV'
	"$duckdb" -bail peer.duckdb >/dev/null <<-SQL
		CREATE TABLE account (id bigint, parent_id bigint);
		CREATE TABLE opportunity (id bigint, account_id bigint, partner_id bigint, amount numeric(12, 2));
		COPY account FROM 'account.csv' (HEADER false);
		COPY opportunity FROM 'opportunity.csv' (HEADER false);
		.read '$root/bench/peers.sql'
	SQL
	rollup="SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', parent => 'parent_id', links =>"
	beside_duckdb 'rollup, one link' "$rollup 'account_id')" 'SELECT sum(total_value) FROM peer_rollup'
	beside_duckdb 'rollup, two links' "$rollup 'account_id, partner_id')" 'SELECT sum(total_value) FROM peer_rollup_two_links'
	beside_duckdb flatten \
		"SELECT sum(cardinality(ancestors)) || ' ' || sum(length(path)) FROM hierroll.flatten('account', parent => 'parent_id')" \
		"SELECT sum(len(ancestors)) || ' ' || sum(strlen(path)) FROM peer_flatten"
	rm -f account.csv opportunity.csv peer.duckdb
else
	echo "DuckDB is not installed, so it is left out. Set DUCKDB to its program to add it."
fi
