# shellcheck shell=bash disable=SC2154
# History, running balances and eliminations, here and in DuckDB. needs: workload

# The SQL that a skilled user writes. It runs in both.
read -r -d '' peers <<-'SQL' || true
	-- Sums each node's facts by day, and moves the sums up one step at a time, to the parent of that day.
	-- Above the last node that ever moves, days no longer matter, so the sums are merged there.
	CREATE VIEW peer_history AS
	WITH RECURSIVE moving(id) AS (
	    SELECT id FROM account_history WHERE valid_to IS NOT NULL
	    UNION
	    SELECT h.id FROM moving JOIN account_history h ON h.parent_id = moving.id
	), up(id, day, amount) AS (
	    SELECT account_id, CASE WHEN m.id IS NULL THEN date '2023-01-01' ELSE day END, sum(amount)::numeric(38, 2)
	    FROM posting LEFT JOIN moving m ON m.id = account_id GROUP BY 1, 2
	    UNION ALL
	    (WITH step AS (SELECT * FROM up)
	     SELECT h.parent_id, CASE WHEN m.id IS NULL THEN date '2023-01-01' ELSE day END, sum(amount)::numeric(38, 2)
	     FROM step JOIN account_history h ON h.id = step.id AND day >= h.valid_from AND day < coalesce(h.valid_to, 'infinity')
	     LEFT JOIN moving m ON m.id = h.parent_id
	     WHERE h.parent_id IS NOT NULL GROUP BY 1, 2)
	)
	SELECT id AS node_id, sum(amount) AS total_value FROM up GROUP BY 1;

	CREATE VIEW peer_balances AS
	WITH RECURSIVE own AS MATERIALIZED (
	    SELECT ledger_id AS id, date_trunc('month', day::timestamp) AS month, sum(amount) AS amount FROM posting GROUP BY 1, 2
	), closure(id, above) AS (
	    SELECT id, id FROM ledger UNION ALL SELECT c.id, parent_id FROM closure c JOIN ledger ON ledger.id = above WHERE parent_id IS NOT NULL
	), total AS (
	    SELECT above AS id, month, sum(amount) AS amount FROM own JOIN closure USING (id) GROUP BY 1, 2
	)
	SELECT id AS node_id, month, sum(coalesce(amount, 0)) OVER (PARTITION BY id ORDER BY month) AS total_value
	FROM (SELECT DISTINCT id FROM total) n CROSS JOIN (SELECT DISTINCT month FROM own) m LEFT JOIN total USING (id, month);

	-- Takes each internal fact off again at the lowest node above both sides, and carries the sums up.
	CREATE VIEW peer_eliminations AS
	WITH RECURSIVE route(id, ancestors) AS (
	    SELECT id, ARRAY[id] FROM account WHERE parent_id IS NULL
	    UNION ALL
	    SELECT a.id, route.ancestors || ARRAY[a.id] FROM route JOIN account a ON a.parent_id = route.id
	), own AS MATERIALIZED (
	    SELECT account_id AS id, sum(amount) AS amount FROM opportunity GROUP BY 1
	    UNION ALL
	    SELECT last_shared(r.ancestors, s.ancestors), -sum(amount)
	    FROM opportunity o JOIN route r ON r.id = o.account_id JOIN route s ON s.id = o.partner_id GROUP BY 1
	), up(id, amount) AS (
	    SELECT id, amount::numeric(38, 2) FROM own
	    UNION ALL
	    (WITH step AS (SELECT * FROM up)
	     SELECT a.parent_id, sum(step.amount)::numeric(38, 2)
	     FROM step JOIN account a USING (id) WHERE a.parent_id IS NOT NULL GROUP BY 1)
	)
	SELECT id AS node_id, sum(amount) AS total_value FROM up GROUP BY 1;
SQL

history='history, 1% of the nodes moved'
balances='36 running balances'
eliminations=eliminations

sql -v peers="$peers" -v history="$history" -v balances="$balances" -v eliminations="$eliminations" <<-'SQL'
	CALL bench.section('Periods, history and eliminations');

	-- One node in a hundred moves, on one of 1,000 days, to another node that is older than itself.
	CREATE TABLE account_history AS
	WITH node AS (
	    SELECT i, CASE WHEN i > 2 AND pick(i, 8, 100) = 1 THEN date '2023-01-01' + pick(i, 9, 1000)::int END AS moved FROM generate_series(1, :nodes) i
	)
	SELECT id_of(i) AS id, CASE WHEN i > 1 THEN id_of(pick(i, 1, i - 1)) END AS parent_id, date '2020-01-01' AS valid_from, moved AS valid_to FROM node
	UNION ALL
	SELECT id_of(i), id_of(pick(i, 10, i - 1)), moved, NULL FROM node WHERE moved IS NOT NULL ORDER BY 1;
	CREATE INDEX ON account_history (id);
	CREATE INDEX ON account_history (parent_id);

	CREATE TABLE ledger AS
	SELECT id_of(i) AS id, CASE WHEN i > 1 THEN id_of(pick(i, 1, i - 1)) END AS parent_id FROM generate_series(1, :nodes / 100) i ORDER BY 1;
	CREATE TABLE posting AS
	SELECT account_id, id_of(pick(id, 11, :nodes / 100)) AS ledger_id, date '2022-12-31' + pick(id, 12, 1096)::int AS day, amount FROM opportunity;
	VACUUM (FREEZE, ANALYZE) account_history, ledger, posting;
	CHECKPOINT;

	CREATE FUNCTION last_shared(a bigint[], b bigint[]) RETURNS bigint LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
	DECLARE
	    i int := 2;
	BEGIN
	    WHILE a[i] = b[i] LOOP
	        i := i + 1;
	    END LOOP;
	    RETURN a[i - 1];
	END $$;
	:peers

	CALL bench.time(:'history', $$
	    SELECT sum(total_value) FROM hierroll.rollup('account_history', 'posting', 'amount', 'account_id', 'id', 'parent_id',
	                                                 valid_during => 'valid_from, valid_to', fact_time => 'day')
	$$, sql => bench.slow('SELECT sum(total_value) FROM peer_history'));
	CALL bench.report(:'history', against => 'scan', at_most => 2);

	CALL bench.time(:'balances', $$
	    SELECT sum(total_value) FROM hierroll.rollup('ledger', 'posting', 'amount', 'ledger_id', 'id', 'parent_id',
	                                                 fact_time => 'day', every => 'month', over_time => 'running')
	$$, sql => 'SELECT sum(total_value) FROM peer_balances');
	CALL bench.report(:'balances', against => 'scan', at_most => 1.5);

	CALL bench.time(:'eliminations', $$
	    SELECT sum(total_value) FROM hierroll.rollup('account', 'opportunity', 'amount', 'account_id', parent => 'parent_id', counterparty => 'partner_id')
	$$, sql => bench.slow('SELECT sum(total_value) FROM peer_eliminations'));
	CALL bench.report(:'eliminations', against => 'scan', at_most => 1.5);
SQL

if duckdb=$(command -v "${DUCKDB:-duckdb}"); then
	for table in account account_history ledger posting opportunity; do sql -c "\\copy $table TO $table.csv CSV"; done
	"$duckdb" -bail peer.duckdb >/dev/null <<-SQL
		CREATE TABLE account (id bigint PRIMARY KEY, parent_id bigint);
		CREATE TABLE account_history (id bigint, parent_id bigint, valid_from date, valid_to date);
		CREATE TABLE ledger (id bigint PRIMARY KEY, parent_id bigint);
		CREATE TABLE posting (account_id bigint, ledger_id bigint, day date, amount numeric(12, 2));
		CREATE TABLE opportunity (id bigint, account_id bigint, partner_id bigint, amount numeric(12, 2));
		COPY account FROM 'account.csv' (HEADER false);
		COPY account_history FROM 'account_history.csv' (HEADER false);
		COPY ledger FROM 'ledger.csv' (HEADER false);
		COPY posting FROM 'posting.csv' (HEADER false);
		COPY opportunity FROM 'opportunity.csv' (HEADER false);
		CREATE MACRO last_shared(a, b) AS list_filter(a, lambda id, i: id = b[i])[-1];
		$peers
	SQL
	time_duckdb "$history" 'SELECT sum(total_value) FROM peer_history'
	time_duckdb "$balances" 'SELECT sum(total_value) FROM peer_balances'
	time_duckdb "$eliminations" 'SELECT sum(total_value) FROM peer_eliminations'
	for work in "$history" "$eliminations"; do
		sql -v work="$work" <<<"CALL bench.report(:'work', against => 'DuckDB', at_least => 2)"
	done
	rm -f ./*.csv peer.duckdb
fi
sql -c 'DROP TABLE account_history, ledger, posting CASCADE' -c 'DROP FUNCTION last_shared CASCADE'
