# shellcheck shell=bash
# The server and helpers that bench/run and bench/scale share.
# shellcheck source=test/lib/server.sh
. "$(dirname "${BASH_SOURCE[0]}")/../test/lib/server.sh"

NODES=${NODES:-1000000}
FACTS=${FACTS:-$((NODES * 10))}

sql() {
	PGCLIENTENCODING=UTF8 PGOPTIONS="-c client_min_messages=warning -c bench.slow_peers=${SLOW_PEERS:-off}" \
		psql -X -q -v ON_ERROR_STOP=1 -v nodes="$NODES" -v facts="$FACTS" -v root="$root" "$@"
}

# start_bench_server [SETTING=VALUE...]: fsync goes back to its default, which start_server changes.
start_bench_server() {
	local checkout
	checkout=$(realpath -e "${CHECKOUT:-$root}")
	need_postgresql
	make_scratch
	root=$checkout install_extension
	start_server bench fsync=on max_wal_size=8GB "$@"
	sql -c 'CREATE EXTENSION hierroll' -f "$root/bench/harness.sql"
}

# time_duckdb WORK QUERY: runs the query on peer.duckdb as often as ours ran, in one session.
time_duckdb() {
	local runs run answer seconds
	runs=$(sql -At -c "SELECT bench.runs('$1')")
	{
		echo '.timer on'
		for ((run = 0; run < runs; run++)); do echo "$2;"; done
	} | "${DUCKDB:-duckdb}" -bail -list -noheader peer.duckdb | while read -r answer && read -r _ _ _ _ seconds _; do
		sql -c "CALL bench.record('$1: DuckDB', $seconds, '$answer')"
	done
}

# print_results NAME: prints the tables as docs/performance.md holds them, and keeps them in build/NAME.md.
print_results() {
	mkdir -p "$root/build"
	{
		echo "Measured with $("$PG_CONFIG" --version) on $(nproc) cores ($(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo))" \
			"and $(awk '/^MemTotal/ { printf "%.0f", $2 / 2^20 }' /proc/meminfo) GB,"
		echo "with \`NODES=$NODES FACTS=$FACTS${SLOW_PEERS:+ SLOW_PEERS=$SLOW_PEERS}\`."
		sql -At -c 'SELECT bench.markdown(section) FROM bench.line GROUP BY section ORDER BY min(position)'
	} | tee "$root/build/$1.md"
}
