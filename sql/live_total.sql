-- hierroll.live_total: from the log where that can tell, and otherwise from the branch.
CREATE SCHEMA live_total;
SET search_path = live_total;
SET client_min_messages = error;

-- 1 > 2 > 4, and 1 > 3.
CREATE TABLE account (id int PRIMARY KEY, parent_id int);
CREATE TABLE deal (id int, account_id int, amount numeric(12, 2), closed date);
INSERT INTO account VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
INSERT INTO deal VALUES (1, 2, 10, '2026-01-02'), (2, 4, 5, NULL), (3, 3, 100, '2026-01-02');
CALL hierroll.create_hierarchy('sales', 'account', parent => 'parent_id');
CALL hierroll.add_measure('sales', 'amount', 'deal', 'amount', 'account_id');
CALL hierroll.add_measure('sales', 'mean', 'deal', 'amount', 'account_id', aggregate => 'avg');
CALL hierroll.add_measure('sales', 'largest', 'deal', 'amount', 'account_id', aggregate => 'max');
CALL hierroll.add_measure('sales', 'daily', 'deal', 'amount', 'account_id', group_by => 'closed');

-- The values, and whether any deal was read for them.
CREATE FUNCTION live(measure text, node text, groups text[] DEFAULT NULL, hierarchy text DEFAULT 'sales') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    scans bigint := pg_stat_get_xact_numscans('deal'::regclass);
    result text := (SELECT t::text FROM hierroll.live_total(hierarchy, measure, node, groups) t);
BEGIN
    RETURN coalesce(result, 'no row') || CASE WHEN pg_stat_get_xact_numscans('deal'::regclass) > scans THEN ', read' ELSE '' END;
END
$$;

-- Never refreshed, then stale and untracked, and then tracked but not refreshed since.
SELECT * FROM hierroll.live_total('sales', 'amount', 1);
CALL hierroll.refresh('sales');
INSERT INTO deal VALUES (4, 4, 1, NULL);
SELECT live('amount', '2'), live('daily', '1', '{NULL}'), live('daily', '3', '{NULL}'), live('amount', '9');
CALL hierroll.track_changes('sales');
SELECT live('amount', '2');
CALL hierroll.refresh('sales');
SELECT live('amount', '2'), live('daily', '1', '{NULL}'), live('daily', '3', '{NULL}'), live('amount', '9'), live('largest', '1');

-- A transaction sees its own changes, and loses those that it rolls back.
BEGIN;
INSERT INTO deal VALUES (5, 4, 20, '2026-03-04');
DELETE FROM deal WHERE id = 1;
SELECT live('amount', '1'), live('amount', '2'), live('amount', '3'), live('mean', '4');
SELECT live('daily', '2', '{2026-03-04}') AS comes, live('daily', '2', '{2026-01-02}') AS goes, live('daily', '1', '{2026-01-02}');
SELECT * FROM hierroll.live_total('sales', 'largest', 2);
ROLLBACK;
SELECT live('amount', '2');

-- Nodes come, go, move and close a loop.
BEGIN;
INSERT INTO account VALUES (5, 3);
SELECT live('amount', '5');
UPDATE account SET parent_id = 5 WHERE id = 4;
DELETE FROM account WHERE id = 2;
SELECT n, t.* FROM generate_series(1, 5) n LEFT JOIN hierroll.live_total('sales', 'amount', n) t ON true;
UPDATE account SET parent_id = 4 WHERE id = 5;
SELECT * FROM hierroll.live_total('sales', 'amount', 4);
ROLLBACK;

-- It writes nothing, and takes only the locks of a SELECT.
INSERT INTO deal VALUES (5, 3, 7, NULL);
BEGIN READ ONLY;
SELECT live('amount', '1'), pg_current_xact_id_if_assigned() AS xid;
SELECT DISTINCT mode FROM pg_locks WHERE pid = pg_backend_pid() AND locktype <> 'virtualxid';
COMMIT;

-- A cursor's snapshot holds for the log, the stored rows and the definition alike.
BEGIN;
DECLARE earlier CURSOR FOR SELECT * FROM hierroll.live_total('sales', 'amount', 1);
CALL hierroll.add_measure('sales', 'amount', 'deal', 'amount', 'account_id', aggregate => 'count', replace => true);
SELECT live('amount', '1');
CALL hierroll.refresh('sales');
FETCH earlier;
ROLLBACK;

-- A trigger may run before the one that logs its row.
CREATE FUNCTION show_total() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE INFO '%', live('amount', '3');
    RETURN NULL;
END
$$;
BEGIN;
CREATE TRIGGER a_first AFTER INSERT ON deal FOR EACH ROW EXECUTE FUNCTION show_total();
INSERT INTO deal VALUES (6, 3, 1, NULL), (7, 3, 2, NULL);
ROLLBACK;

-- What the log cannot tell: unlogged changes, a stored row that was written to, and a table that is gone.
BEGIN;
ALTER TABLE deal DISABLE TRIGGER ALL;
UPDATE deal SET amount = 8 WHERE id = 5;
ALTER TABLE deal ENABLE TRIGGER ALL;
SELECT live('amount', '3');
ROLLBACK;
BEGIN;
UPDATE sales_summary SET total_value = 0;
SELECT live('amount', '3');
ROLLBACK;
BEGIN;
DROP TABLE sales_daily CASCADE;
SELECT live('amount', '3');
TRUNCATE deal;
SELECT live('amount', '3');
ROLLBACK;

-- Arguments. Groups are read under the caller's settings.
SET datestyle = 'ISO, DMY';
SELECT live('daily', '1', '{02/01/2026}'), live('amount', NULL), live('amount', ' 03');
RESET datestyle;
SELECT * FROM hierroll.live_total('sales', 'amount', 10000000000);
SELECT * FROM hierroll.live_total('sales', 'amount', 'x');
SELECT * FROM hierroll.live_total('sales', 'daily', 1);
SELECT * FROM hierroll.live_total('sales', 'amount', 1, '{x}');
SELECT * FROM hierroll.live_total('sales', 'nothing', 1);
SELECT hierroll.live_total('sales', 'amount', 3) AS in_select_list;

-- A measure over the hierarchy's own tables would be stale. The others are not affected.
CALL hierroll.add_measure('sales', 'leaves', 'sales_node', NULL, 'node_id', aggregate => 'count', fact_filter => 'is_leaf');
CALL hierroll.refresh('sales');
SELECT * FROM hierroll.live_total('sales', 'leaves', 1);
SELECT * FROM hierroll.live_total('sales', 'amount', 3);

-- So would one over another hierarchy's.
CALL hierroll.create_hierarchy('crossed', 'account', parent => 'parent_id');
CALL hierroll.add_measure('crossed', 'own', 'sales_summary', 'node_value', 'node_id');
CALL hierroll.track_changes('crossed');
CALL hierroll.refresh('crossed');
SELECT * FROM hierroll.live_total('crossed', 'own', 1);
CALL hierroll.drop_hierarchy('crossed');

-- Measures that share a target keep to their own rows.
CALL hierroll.drop_measure('sales', 'leaves');
CALL hierroll.add_measure('sales', 'deals', 'deal', NULL, 'account_id', aggregate => 'count', group_by => 'closed', target => 'sales_daily');
CALL hierroll.refresh('sales');
BEGIN;
INSERT INTO deal VALUES (6, 3, 2, NULL);
SELECT live('daily', '3', '{NULL}'), live('deals', '3', '{NULL}'), live('deals', '2', '{NULL}');
ROLLBACK;

-- A path or a composite id may be spelled otherwise than it is stored, and its spelling may change.
CREATE TABLE post (account text, amount int);
INSERT INTO post VALUES ('Costs:Car', 20), ('Costs:Food', 7);
CALL hierroll.create_hierarchy('books', 'post', path_to_root => 'account', separator => ':');
CALL hierroll.add_measure('books', 'amount', 'post', 'amount');
CALL hierroll.track_changes('books');
CALL hierroll.refresh('books');
INSERT INTO post VALUES ('Costs:Car:Fuel', 3);
UPDATE post SET account = 'Costs:Food:', amount = 8 WHERE amount = 7;
SELECT n, live('amount', n, hierarchy => 'books') FROM unnest('{Costs,Costs:,Costs:Car:Fuel,Costs:Food,Costs:Food:,Sales}'::text[]) n;

CALL hierroll.create_hierarchy('pairs', 'account', '(1, id)', '(1, parent_id)');
CALL hierroll.add_measure('pairs', 'amount', 'deal', 'amount', '(1, account_id)');
CALL hierroll.track_changes('pairs');
CALL hierroll.refresh('pairs');
INSERT INTO deal VALUES (6, 4, 2, NULL);
SELECT n, live('amount', n, hierarchy => 'pairs') FROM unnest(ARRAY['(1,2)', '(1, 2)', '(2,2)']) n;

DROP SCHEMA live_total CASCADE;
