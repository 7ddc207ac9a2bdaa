# shellcheck shell=bash disable=SC2154
# The same hand-written SQL in DuckDB, beside those of our rows that have been timed. needs: workload

if duckdb=$(command -v "${DUCKDB:-duckdb}"); then
	sql -c '\copy account TO account.csv CSV' -c '\copy opportunity TO opportunity.csv CSV'
	"$duckdb" -bail peer.duckdb >/dev/null <<-SQL
		CREATE TABLE account (id bigint PRIMARY KEY, parent_id bigint);
		CREATE TABLE opportunity (id bigint, account_id bigint, partner_id bigint, amount numeric(12, 2));
		COPY account FROM 'account.csv' (HEADER false);
		COPY opportunity FROM 'opportunity.csv' (HEADER false);
		CREATE INDEX account_parent ON account (parent_id);
		.read '$root/bench/peers.sql'
	SQL
	time_duckdb 'one link' 'SELECT sum(total_value) FROM peer_rollup'
	time_duckdb 'two links' 'SELECT sum(total_value) FROM peer_rollup_two_links'
	work="\`flatten\`, streamed"
	time_duckdb "$work" "SELECT sum(len(ancestors)) || ' ' || sum(strlen(path)) FROM peer_flatten"
	sql -v work="$work" <<-'SQL'
		CALL bench.section('Flatten');
		DELETE FROM bench.line WHERE work = :'work';
		SELECT format('CALL bench.report(%L, against => %L, at_most => 1)', :'work', 'DuckDB') WHERE bench.runs(:'work') > 0 \gexec
	SQL
	rm -f account.csv opportunity.csv peer.duckdb
else
	echo "DuckDB is not installed, so it is left out. Set DUCKDB to its program to add it."
fi
