-- A statement's rows share log entries, and the last of those is written late. It must still come and go with its rows.
CREATE SCHEMA batches;
SET search_path = batches;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
CREATE TABLE fact (node int REFERENCES node, amount int, part int DEFAULT 0) PARTITION BY LIST (part);
CREATE TABLE fact_0 PARTITION OF fact FOR VALUES IN (0);
CREATE TABLE fact_1 PARTITION OF fact FOR VALUES IN (1);
INSERT INTO node VALUES (1, NULL), (2, 1);
CALL hierroll.create_hierarchy('org', 'node');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();

CREATE PROCEDURE add(count int) LANGUAGE sql AS 'INSERT INTO fact SELECT 2, 1, i % 2 FROM generate_series(1, count) i';
CREATE FUNCTION total() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    how text = refreshed();
BEGIN
    RETURN (SELECT total_value FROM org_summary WHERE node_id = 1) || ', ' || how;
END
$$;

-- A thousand rows take few entries, though each checks its foreign key. Some go straight to a partition.
CALL add(1000);
SELECT count(*) < 30 FROM hierroll.change_log;
COPY fact_1 FROM stdin;
2	1	1
2	2	1
2	3	1
\.
SELECT total();

-- A refresh sees the transaction's rows so far, and counts them once: 1016, 1026, 1036.
BEGIN;
CALL add(10);
SELECT total();
CALL add(10);
SELECT total();
CALL add(10);
COMMIT;
SELECT total();

-- Rows that are rolled back leave nothing, and those that are released stay: 1036 + 10 + 1000.
BEGIN;
CALL add(10);
ROLLBACK;
BEGIN;
CALL add(10);
SAVEPOINT a;
CALL add(100);
SAVEPOINT b;
CALL add(100);
RELEASE b;
ROLLBACK TO a;
CALL add(1000);
RELEASE a;
SAVEPOINT c;
ROLLBACK TO c;
COMMIT;
SELECT total();

-- A subtransaction logs the rows of the one above it, and is rolled back or not: 2056 each time, then 2066.
BEGIN;
CALL add(10);
SAVEPOINT a;
SELECT total();
ROLLBACK TO a;
SAVEPOINT b;
SELECT total();
RELEASE b;
SELECT total();
ROLLBACK TO a;
COMMIT;
SELECT total();
BEGIN;
CALL add(10);
SAVEPOINT a;
SELECT total();
COMMIT;
SELECT total();

-- A statement fails at its last row, once the others are in a batch. Ten more are written after it.
DO $$
BEGIN
    BEGIN
        INSERT INTO fact SELECT CASE i WHEN 50 THEN 99 ELSE 2 END, 1 FROM generate_series(1, 50) i;
    EXCEPTION WHEN foreign_key_violation THEN
        CALL add(10);
    END;
END
$$;
SELECT total();

-- More statements than batches may wait, in a subtransaction that aborts and around it: 2076 + 4 * 300.
DO $$
BEGIN
    FOR i IN 1 .. 300 LOOP CALL add(4); END LOOP;
    BEGIN
        FOR i IN 1 .. 600 LOOP CALL add(4); END LOOP;
        RAISE division_by_zero;
    EXCEPTION WHEN division_by_zero THEN
    END;
END
$$;
SELECT total();

-- Rows are written at the commit, by a deferred trigger.
CREATE FUNCTION add_ten() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN CALL add(10); RETURN NULL; END $$;
CREATE TABLE request (n int);
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON request INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION add_ten();
INSERT INTO request VALUES (1);
SELECT total();

-- A trigger refreshes amid the rows of a statement.
CREATE FUNCTION refresh_now() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', total(); RETURN NULL; END $$;
CREATE TRIGGER z AFTER INSERT ON fact FOR EACH ROW WHEN (new.amount = 3) EXECUTE FUNCTION refresh_now();
INSERT INTO fact SELECT 2, i FROM generate_series(1, 5) i;
SELECT total();
CALL add(10);
SELECT total();

-- live_total sees the rows written so far, and no later ones: 3321 by a cursor, then 3331.
CREATE VIEW live AS SELECT total_value FROM hierroll.live_total('org', 'm', 1);
BEGIN;
CALL add(10);
DECLARE earlier CURSOR FOR TABLE live;
CALL add(10);
SAVEPOINT a;
FETCH earlier;
TABLE live;
ROLLBACK TO a;
COMMIT;
SELECT total();

-- So it does from a trigger of the statement that writes them.
CREATE FUNCTION show_live() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', (TABLE live); RETURN NULL; END $$;
CREATE TRIGGER show AFTER INSERT ON fact EXECUTE FUNCTION show_live();
CALL add(10);
SELECT total();
DROP TRIGGER show ON fact;

-- Nothing is left for a hierarchy that goes in the same transaction.
BEGIN;
CALL add(10);
CALL hierroll.drop_hierarchy('org');
COMMIT;
SELECT count(*) FROM hierroll.change_log;
SET client_min_messages = warning;
DROP SCHEMA batches CASCADE;
