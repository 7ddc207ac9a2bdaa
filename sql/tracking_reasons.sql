-- A refresh that cannot trust the log is full, and says why. Each is checked against a full calculation.
CREATE SCHEMA reasons;
SET search_path = reasons;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TYPE kind AS ENUM ('branch', 'shop');
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, kind kind DEFAULT 'shop');
CREATE TABLE fact (node int, amount numeric, other numeric DEFAULT 0, note text);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1);
INSERT INTO fact VALUES (2, 10), (3, 20);
CALL hierroll.create_hierarchy('org', 'node', label => 'kind');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();

UPDATE node SET parent = 2 WHERE id = 3;
SELECT refreshed();
ALTER TYPE kind RENAME VALUE 'shop' TO 'store';
SELECT refreshed();
DELETE FROM org_summary WHERE node_id = 1;
SELECT refreshed();
TRUNCATE org_node;
SELECT refreshed();

-- A second TRUNCATE in one transaction keeps the table's storage.
BEGIN;
TRUNCATE fact;
INSERT INTO fact VALUES (2, 1);
SELECT refreshed();
TRUNCATE fact;
SELECT refreshed();
COMMIT;

INSERT INTO fact VALUES (2, 10), (3, 20);
ALTER TABLE fact ALTER amount TYPE numeric USING amount * 2;
SELECT refreshed();

-- Two columns change names, and change back.
BEGIN;
ALTER TABLE fact RENAME amount TO spare;
ALTER TABLE fact RENAME other TO amount;
INSERT INTO fact VALUES (2, 1, 1000);
ALTER TABLE fact RENAME amount TO other;
ALTER TABLE fact RENAME spare TO amount;
COMMIT;
SELECT refreshed();

-- A disabled trigger stays so. Enabled the plain way, it would miss replicated rows, and is mended.
ALTER TABLE fact DISABLE TRIGGER USER;
INSERT INTO fact VALUES (2, 1);
SELECT refreshed();
SELECT refreshed();
CALL hierroll.track_changes('org');
SELECT refreshed();
ALTER TABLE fact DISABLE TRIGGER USER;
INSERT INTO fact VALUES (2, 1);
ALTER TABLE fact ENABLE TRIGGER USER;
SELECT refreshed();
SET session_replication_role = replica;
INSERT INTO fact VALUES (2, 1);
RESET session_replication_role;
SELECT refreshed();

SELECT tgname AS trigger FROM pg_trigger WHERE tgrelid = 'fact'::regclass AND tgname LIKE '%facts' \gset
ALTER TABLE fact DISABLE TRIGGER :trigger;
INSERT INTO fact VALUES (2, 1);
ALTER TABLE fact ENABLE ALWAYS TRIGGER :trigger;
SELECT refreshed();

-- Rebuilt, as by dbt.
CREATE TABLE new_fact AS TABLE fact;
DROP TABLE fact;
ALTER TABLE new_fact RENAME TO fact;
SELECT refreshed();
INSERT INTO fact VALUES (2, 1);
SELECT refreshed();

-- Decimals: more of them, fewer with the same largest, and fewer.
INSERT INTO fact VALUES (2, 0.25), (3, 0.75), (99, 0.55);
SELECT refreshed();
DELETE FROM fact WHERE amount = 0.25;
SELECT refreshed();
DELETE FROM fact WHERE amount = 0.75;
SELECT refreshed();

DELETE FROM fact WHERE node = 99;
INSERT INTO fact VALUES (2, 'NaN');
SELECT refreshed();
INSERT INTO fact VALUES (3, 1);
SELECT refreshed();
DELETE FROM fact WHERE amount = 'NaN';
SELECT refreshed();

INSERT INTO fact SELECT 2, i FROM generate_series(1001, 4000) i;
SELECT refreshed();
DELETE FROM fact WHERE amount > 1000;
SELECT refreshed();

-- Called by a trigger, a refresh would read rows that are yet to be logged.
CREATE FUNCTION refresh_now() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE NOTICE '%', refreshed(); RETURN NULL; END $$;
CREATE TRIGGER a_refresh AFTER INSERT ON fact FOR EACH ROW EXECUTE FUNCTION refresh_now();
INSERT INTO fact VALUES (2, 1);
DROP TRIGGER a_refresh ON fact;
SELECT refreshed();

-- So would one called for a statement that reaches the facts only by cascading.
CREATE TABLE batch AS SELECT 'first' AS note;
ALTER TABLE batch ADD PRIMARY KEY (note);
ALTER TABLE fact ADD CONSTRAINT in_batch FOREIGN KEY (note) REFERENCES batch ON DELETE CASCADE;
CREATE TRIGGER refresh AFTER DELETE ON batch EXECUTE FUNCTION refresh_now();
INSERT INTO fact VALUES (2, 10, 0, 'first');
SELECT refreshed();
UPDATE node SET kind = 'branch' WHERE id = 3;
DELETE FROM batch;
SELECT refreshed();
ALTER TABLE fact DROP CONSTRAINT in_batch;

-- A type changes inside a label.
CREATE TYPE tags AS (kinds kind[]);
ALTER TABLE node ADD tags tags DEFAULT ROW('{store}');
CALL hierroll.create_hierarchy('org', 'node', label => 'tags', replace => true);
SELECT refreshed();
ALTER TYPE kind RENAME VALUE 'store' TO 'outlet';
SELECT refreshed();
ALTER TYPE tags ADD ATTRIBUTE size int;
SELECT refreshed();

ALTER TABLE fact SET UNLOGGED;
SELECT refreshed();
INSERT INTO fact VALUES (2, 1);
SELECT count(*) FROM hierroll.change_log WHERE kind = 't';
ALTER TABLE fact SET LOGGED;
CREATE TABLE heir () INHERITS (fact);
INSERT INTO heir VALUES (2, 1);
SELECT refreshed();
DROP TABLE heir;

-- Defines the measure anew, refreshes, adds a fact, and says how that was refreshed.
CREATE FUNCTION with_measure(arguments text, facts text DEFAULT 'fact') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CALL hierroll.add_measure(''org'', ''m'', %L, links => ''node'', replace => true, %s)', facts, arguments);
    PERFORM refreshed();
    INSERT INTO fact VALUES (3, 5);
    RETURN refreshed();
END
$$;
CREATE VIEW fact_view AS TABLE fact;
CREATE MATERIALIZED VIEW fact_copy AS TABLE fact;
CREATE FUNCTION net(numeric) RETURNS numeric IMMUTABLE RETURN $1 * 2;
SELECT with_measure($$value => 'amount'$$, 'fact_view');
SELECT with_measure($$value => 'amount'$$, 'fact_copy');
SELECT with_measure($$value => 'amount', fact_filter => 'current_date > ''2000-01-01'''$$);
SELECT with_measure($$value => 'amount * (SELECT 2)'$$);
SELECT with_measure($$value => 'fact.tableoid::int8'$$);
SELECT with_measure($$value => 'amount', aggregate => 'max'$$);
SELECT refreshed();
SELECT with_measure($$value => 'amount', aggregate => 'count_distinct'$$);
SELECT with_measure($$value => 'amount', fact_id => 'amount'$$);
SELECT with_measure($$value => 'net(amount)'$$);
CREATE OR REPLACE FUNCTION net(numeric) RETURNS numeric IMMUTABLE RETURN $1 * 3;
SELECT refreshed();
SELECT with_measure($$value => 'length(note)'$$);
INSERT INTO fact (node, note) VALUES (2, repeat('long', 10000));
SELECT refreshed();
INSERT INTO fact (node, note) VALUES (2, repeat('longer', 100000));
SELECT refreshed();

-- An average shows the decimals of its own facts, which matters if they are many or it is huge.
INSERT INTO fact VALUES (1, 0.5), (3, 1e30);
SELECT with_measure($$value => 'amount', aggregate => 'avg'$$);
DELETE FROM fact WHERE amount = 1e30;
SELECT refreshed();
INSERT INTO fact VALUES (2, 1e-30), (3, 1e-20);
SELECT refreshed();
DELETE FROM fact WHERE amount = 1e-30;
SELECT refreshed();
SELECT node_id, scale(total_value) FROM org_summary ORDER BY 1;
DELETE FROM org_summary_tally;
SELECT refreshed();
DROP TABLE org_summary_tally;
SELECT refreshed();
CALL hierroll.track_changes('org');
SELECT refreshed();

-- Partitions. One has its columns in another order, and one is a source itself.
CREATE TABLE sale (year int, node int, amount int) PARTITION BY LIST (year);
CREATE TABLE sale_1 PARTITION OF sale FOR VALUES IN (1);
CREATE TABLE sale_2 (amount int, node int, year int);
ALTER TABLE sale ATTACH PARTITION sale_2 FOR VALUES IN (2);
CALL hierroll.add_measure('org', 'm', 'sale', 'amount', 'node', replace => true);
CALL hierroll.add_measure('org', 'first year', 'sale_1', 'amount', 'node');
SELECT refreshed();
INSERT INTO sale VALUES (1, 2, 10);
INSERT INTO sale_2 VALUES (20, 3, 2);
SELECT refreshed();
UPDATE sale SET year = 3 - year;
SELECT refreshed();
CALL hierroll.drop_measure('org', 'first year');
SELECT refreshed();
TRUNCATE sale_1;
SELECT refreshed();
ALTER TABLE sale DETACH PARTITION sale_2;
SELECT refreshed();
ALTER TABLE sale ATTACH PARTITION sale_2 FOR VALUES IN (2);
SELECT refreshed();
ALTER TABLE sale DETACH PARTITION sale_2;
UPDATE sale_2 SET amount = 30;
ALTER TABLE sale ATTACH PARTITION sale_2 FOR VALUES IN (2);
SELECT refreshed();
ALTER TABLE sale_2 DISABLE TRIGGER USER;
DELETE FROM sale_2;
CALL hierroll.track_changes('org');
SELECT refreshed();
INSERT INTO sale VALUES (2, 2, 4);
SELECT refreshed();
DROP TABLE sale_2;
SELECT refreshed();

-- A partition that came and went leaves no trace; one that stays is tracked unasked.
CREATE TABLE sale_3 PARTITION OF sale FOR VALUES IN (3);
INSERT INTO sale VALUES (3, 2, 7);
DROP TABLE sale_3;
SELECT refreshed();
BEGIN;
CREATE TABLE sale_3 PARTITION OF sale FOR VALUES IN (3);
INSERT INTO sale VALUES (3, 2, 7);
SELECT refreshed();
TRUNCATE sale_3;
COMMIT;
SELECT refreshed();
INSERT INTO sale_3 VALUES (3, 2, 7);
SELECT refreshed();
TRUNCATE sale_3;
SELECT refreshed();

CALL hierroll.drop_hierarchy('org');
SELECT count(*) FROM pg_trigger WHERE tgfoid = 'hierroll.log_change'::regproc;
SET client_min_messages = warning;
DROP SCHEMA reasons CASCADE;
