# shellcheck shell=bash disable=SC2154
# One flat table as nodes and facts, against GROUP BY ROLLUP here and in DuckDB.

work='three level columns'
rollup='SELECT sum(total) FROM (SELECT region, sum(amount) AS total FROM takings GROUP BY ROLLUP (region, city, shop)) t WHERE region IS NOT NULL'

sql -v work="$work" -v rollup="$rollup" <<-'SQL'
	CALL bench.section('Rollup');
	CREATE TABLE takings AS
	SELECT 'Region ' || leaf / 5000 AS region, 'City ' || leaf / 100 AS city, 'Shop ' || leaf AS shop, (i % 100000 / 100.0)::numeric(12, 2) AS amount
	FROM (SELECT i, abs(hashint8extended(i, 1) % greatest(:facts / 100, 1)) AS leaf FROM generate_series(1, :facts::bigint) i) leaves;
	VACUUM (FREEZE, ANALYZE) takings;
	CHECKPOINT;
	CALL bench.time(:'work', $$
	    SELECT sum(total_value) FROM hierroll.rollup('takings', 'takings', 'amount', path_to_root => 'region, city, shop')
	$$, sql => :'rollup');
	CALL bench.report(:'work', against => 'SQL', at_most => 0.5);
SQL

if duckdb=$(command -v "${DUCKDB:-duckdb}"); then
	sql -c '\copy takings TO takings.csv CSV'
	"$duckdb" -bail peer.duckdb >/dev/null <<-SQL
		CREATE TABLE takings (region text, city text, shop text, amount numeric(12, 2));
		COPY takings FROM 'takings.csv' (HEADER false);
	SQL
	time_duckdb "$work" "$rollup"
	rm -f takings.csv peer.duckdb
fi
sql -c 'DROP TABLE takings'
