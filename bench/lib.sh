# shellcheck shell=bash
# The server and helpers that bench/run and bench/scale share.
# shellcheck source=test/lib/server.sh
. "$(dirname "${BASH_SOURCE[0]}")/../test/lib/server.sh"

sql() {
	psql -X -q -v ON_ERROR_STOP=1 -v nodes="$NODES" -v facts="$FACTS" -v root="$root" "$@"
}

start_bench_server() {
	prepare
	start_server bench shared_buffers=4GB max_wal_size=16GB checkpoint_timeout=1d autovacuum=off \
		jit=off max_parallel_workers_per_gather=0 client_min_messages=warning \
		hierroll.progress_interval=0 bench.peers="${PEERS:-on}" "$@"
	sql -c 'CREATE EXTENSION hierroll' -f "$root/bench/harness.sql"
}

print_results() {
	sql -P footer=off -c 'TABLE bench.times' -c 'TABLE bench.results'
}
