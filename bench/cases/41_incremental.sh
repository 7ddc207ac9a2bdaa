# shellcheck shell=bash disable=SC2154
# Tracked refreshes and live_total after small changes, and how they grow with the data. needs: workload

sql <<'SQL'
CALL bench.section('Incremental refresh');
CREATE TABLE timed (nth serial, work text, at_most numeric);
CREATE TABLE state_size (bytes numeric, stored_bytes numeric);

-- `change` has a %s for the number of the run. Every run must be incremental, unless there is so little data that a scan is cheaper.
CREATE PROCEDURE time_refresh(work text, at_most numeric, change text) LANGUAGE plpgsql AS $$
DECLARE
    name text := work || current_setting('bench.suffix');
BEGIN
    CALL bench.time(name, $q$CALL hierroll.refresh('tracked')$q$, before => format(change, format('(SELECT bench.runs(%L))', name)));
    IF (SELECT count(*) >= 50000 FROM unit) THEN
        CALL bench.agree(name, format($q$SELECT string_agg(DISTINCT coalesce(reason, mode), '; ')
                                         FROM (SELECT * FROM hierroll.runs WHERE name = 'tracked' ORDER BY run DESC LIMIT %s) r$q$, bench.runs(name)),
                         $q$SELECT 'incremental'$q$);
    END IF;
    INSERT INTO timed (work, at_most) VALUES (name, at_most);
END
$$;

CREATE PROCEDURE time_live_total(work text, at_most numeric, node bigint, expected text) LANGUAGE plpgsql AS $$
DECLARE
    name text := work || current_setting('bench.suffix');
BEGIN
    CALL bench.time(name, format($q$SELECT total_value FROM hierroll.live_total('tracked', 'amount', %s)$q$, node));
    CALL bench.expect(name, expected);
    INSERT INTO timed (work, at_most) VALUES (name, at_most);
END
$$;

-- `first` keeps the changes of one call apart from those of another.
CREATE PROCEDURE time_node_changes(links text, first int) LANGUAGE plpgsql AS $$
BEGIN
    CALL time_refresh('after one new leaf, ' || links, 0.02, format(
        $q$INSERT INTO unit SELECT -nth, id, 'new' FROM leaf WHERE nth = %s + %%s$q$, first));
    CALL time_refresh('after one rename of a leaf, ' || links, 0.02, format(
        $q$UPDATE unit SET name = 'renamed' WHERE id = (SELECT id FROM leaf WHERE nth = %s + 5 + %%s)$q$, first));
    CALL time_refresh('after a move of 30 nodes, ' || links, 0.02, format(
        $q$UPDATE unit SET parent_id = target FROM branch WHERE branch.id = unit.id AND nth = %s + %%s$q$, first));
END
$$;
SQL

# time_changes NODES FACTS SUFFIX: the workload's formulas at that size, with a label and a customer besides.
time_changes() {
	sql -v nodes="$1" -v facts="$2" -v suffix="$3" <<-'SQL'
		SET bench.suffix = :'suffix';
		CREATE TABLE unit AS
		SELECT id_of(i) AS id, CASE WHEN i > 1 THEN id_of(pick(i, 1, i - 1)) END AS parent_id, 'Unit ' || i AS name
		FROM generate_series(1, :nodes) i ORDER BY 1;
		CREATE FUNCTION deals(first bigint, last bigint)
		RETURNS TABLE (id bigint, account_id bigint, partner_id bigint, amount numeric(12, 2), customer_id int)
		LANGUAGE sql IMMUTABLE BEGIN ATOMIC
		    SELECT i, id_of(pick(i, 3, :nodes)), CASE WHEN pick(i, 4, 10) <= 3 THEN id_of(pick(i, 5, :nodes)) END,
		           (pick(i, 6, 10000000) / 100.0)::numeric(12, 2), pick(i, 10, :nodes)::int
		    FROM generate_series(first, last) i;
		END;
		CREATE TABLE deal (LIKE opportunity, customer_id int);
		INSERT INTO deal SELECT * FROM deals(1, :facts);
		SET maintenance_work_mem = '512MB';
		ALTER TABLE unit ADD PRIMARY KEY (id);
		CREATE INDEX ON unit (parent_id);
		CREATE INDEX ON deal USING brin (id);
		CREATE INDEX ON deal (account_id);
		CREATE INDEX ON deal (partner_id);
		CREATE INDEX ON deal (customer_id);
		RESET maintenance_work_mem;
		VACUUM (FREEZE, ANALYZE) unit, deal;

		CALL hierroll.create_hierarchy('tracked', 'unit', parent => 'parent_id', label => 'name');
		CALL hierroll.add_measure('tracked', 'amount', 'deal', 'amount', 'account_id');
		CALL hierroll.track_changes('tracked');
		CALL hierroll.refresh('tracked');
		VACUUM (ANALYZE) tracked_node, tracked_summary;

		-- Each branch moves to where another one hangs.
		CREATE TABLE leaf AS SELECT row_number() OVER (ORDER BY node_id) AS nth, node_id AS id FROM tracked_node WHERE is_leaf ORDER BY 1 LIMIT 20;
		CREATE TABLE branch AS
		SELECT row_number() OVER by_size AS nth, id, lead(parent_id) OVER by_size AS target
		FROM hierroll.rollup_as(NULL::bigint, 'unit', 'unit', parent => 'parent_id', aggregate => 'count') JOIN unit ON id = node_id
		WHERE total_value BETWEEN 10 AND 50 WINDOW by_size AS (ORDER BY abs(total_value - 30), id) ORDER BY 1 LIMIT 20;
		CHECKPOINT;

		\set update 'UPDATE deal SET amount = amount + 1 WHERE id BETWEEN %1$s * 1000 + 1 AND %1$s * 1000 + 1000'
		CALL time_refresh('after no change', 0.003, 'SELECT %s');
		CALL time_refresh('after one fact', 0.003, format('INSERT INTO deal SELECT * FROM deals(%1$s + %%1$s, %1$s + %%1$s)', :facts + 1));
		CALL time_refresh('after 1,000 facts', 0.08, :'update');
		CALL time_live_total('`live_total` of the root, nothing waiting', 0.001, id_of(1), 'SELECT sum(amount) FROM deal');
		SELECT format(:'update', 5) \gexec
		CALL time_live_total('`live_total` of the root, 1,000 changes waiting', 0.03, id_of(1), 'SELECT sum(amount) FROM deal');
		CALL hierroll.refresh('tracked');
		CALL time_node_changes('one link', 1);
		CALL bench.agree('tracked refreshes', $$SELECT count(*) FROM hierroll.verify('tracked')$$, 'SELECT 0');

		CALL hierroll.add_measure('tracked', 'amount', 'deal', 'amount', 'account_id, partner_id', replace => true);
		CALL hierroll.refresh('tracked');
		VACUUM (ANALYZE) tracked_summary;
		CALL time_node_changes('two links', 11);
		CALL bench.agree('tracked refreshes with two links', $$SELECT count(*) FROM hierroll.verify('tracked')$$, 'SELECT 0');

		-- A new hierarchy is filled in less time than these measures are added to the old one.
		CALL hierroll.drop_hierarchy('tracked');
		CALL hierroll.create_hierarchy('tracked', 'unit', parent => 'parent_id', label => 'name');
		CALL hierroll.add_measure('tracked', 'amount', 'deal', 'amount', 'account_id');
		CALL hierroll.add_measure('tracked', 'largest', 'deal', 'amount', 'account_id', aggregate => 'max');
		CALL hierroll.add_measure('tracked', 'customers', 'deal', 'customer_id', 'account_id', aggregate => 'count_distinct');
		CALL hierroll.track_changes('tracked');
		CALL hierroll.refresh('tracked');
		VACUUM (ANALYZE) tracked_node, tracked_summary, hierroll.change_log;
		CALL time_refresh('after 1,000 inserts and deletes, with a `max` and a `count_distinct`', 0.5, format($$
		    DELETE FROM deal WHERE id BETWEEN %%1$s * 500 + 1 AND %%1$s * 500 + 500;
		    INSERT INTO deal SELECT * FROM deals(%1$s + %%1$s * 500 + 1, %1$s + %%1$s * 500 + 500)$$, :facts + 10));
		CALL bench.agree('tracked refreshes of three measures', $$SELECT count(*) FROM hierroll.verify('tracked')$$, 'SELECT 0');

		TRUNCATE state_size;
		INSERT INTO state_size
		SELECT coalesce(sum(bytes) FILTER (WHERE is_private), 0) + pg_total_relation_size('hierroll.change_log'), sum(bytes) FILTER (WHERE NOT is_private)
		FROM (SELECT pg_total_relation_size(oid), relname NOT IN ('tracked_node', 'tracked_summary')
		      FROM pg_class WHERE relkind = 'r' AND starts_with(relname, 'tracked_')) tables (bytes, is_private);
		CALL hierroll.drop_hierarchy('tracked');
		DROP TABLE unit, deal, leaf, branch;
		DROP FUNCTION deals;
	SQL
}

time_changes $((NODES / 10)) $((FACTS / 10)) ', at a tenth'
time_changes "$NODES" "$FACTS" ''
sql <<'SQL'
SELECT format($$CALL bench.report(%L, against => 'scan', at_most => %s)$$, work, at_most)
FROM timed WHERE work NOT LIKE '%tenth' ORDER BY nth \gexec
SELECT format('CALL bench.add_line(%L, %s, %L)', 'private state of those three measures, with the log', bytes,
              format('%s, %s × the stored tables', pg_size_pretty(bytes), bench.rounded(bytes / stored_bytes)))
FROM state_size \gexec

CALL bench.section('Incremental refresh, against a tenth of the nodes and facts');
SELECT format('CALL bench.add_line(%L, %s, %L, at_most => 2)', work, growth, bench.rounded(growth) || ' × as long')
FROM timed, LATERAL (SELECT bench.seconds(work) / bench.seconds(work || ', at a tenth')) g (growth)
WHERE work NOT LIKE '%tenth' ORDER BY nth \gexec
DROP TABLE timed, state_size;
DROP PROCEDURE time_refresh, time_live_total, time_node_changes;
SQL
