-- What keeps one measure from being followed leaves the others incremental. Each refresh is checked against a full calculation.
CREATE SCHEMA measures;
SET search_path = measures;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- A recalculation counts the facts that it reads, so the tables' sizes tell which were read: 1,000 of bystander, and 10 of fact.
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, code int);
CREATE TABLE bystander (node int, amount numeric);
CREATE TABLE fact (node int, amount int, other int DEFAULT 1);
INSERT INTO node VALUES (1, NULL, 1), (2, 1, 2), (3, 1, 3);
INSERT INTO bystander SELECT 3, 1.5 FROM generate_series(1, 1000);
CREATE PROCEDURE fill() LANGUAGE sql AS 'INSERT INTO fact SELECT 2, i FROM generate_series(1, 10) i';
CALL fill();
CALL hierroll.create_hierarchy('org', 'node');
CALL hierroll.add_measure('org', 'steady', 'bystander', 'amount', 'node');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();

-- Each refresh also has one of the bystander's facts to follow.
CREATE FUNCTION step() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    how text;
BEGIN
    UPDATE bystander SET amount = amount + 1 WHERE ctid = (SELECT min(ctid) FROM bystander);
    how = refreshed();
    RETURN how || ', ' || (SELECT facts FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1) || ' facts';
END
$$;
CREATE VIEW works AS SELECT incremental FROM hierroll.health WHERE name = 'org';
SELECT step();

TRUNCATE fact;
CALL fill();
SELECT step();
CLUSTER node USING node_pkey;
SELECT step();
ALTER TABLE fact ALTER amount TYPE bigint USING amount * 2;
SELECT step();

-- The nodes are followed meanwhile.
VACUUM FULL fact;
INSERT INTO node VALUES (4, 2, 4);
UPDATE node SET parent = 4 WHERE id = 3;
SELECT step();

-- Too many changes: more than are worth following, more than fit in memory, and so many that the table's logging pauses.
INSERT INTO fact SELECT 2, i FROM generate_series(101, 3100) i;
SELECT step();
DELETE FROM fact WHERE amount > 100;
SELECT step();
INSERT INTO fact SELECT 2, i FROM generate_series(101, 10100) i;
DELETE FROM fact WHERE amount > 100;
SET hierroll.max_memory = '8MB';
SELECT step();
RESET hierroll.max_memory;
INSERT INTO fact SELECT 2, i FROM generate_series(101, 70100) i;
DELETE FROM fact WHERE amount > 100;
SELECT string_agg(DISTINCT kind::text, '') FROM hierroll.change_log WHERE kind::text IN ('p', 's');
SELECT step();
TABLE works;

-- A trigger is lost, or is off.
CREATE TABLE new_fact AS TABLE fact;
DROP TABLE fact;
ALTER TABLE new_fact RENAME TO fact;
SELECT step();
ALTER TABLE fact DISABLE TRIGGER USER;
UPDATE fact SET amount = amount + 1;
SELECT step();
TABLE works;
CALL hierroll.track_changes('org');
SELECT step();

-- New measures: one that sorts first, one with state, one with a table of its own, and one that needs another column logged.
CALL hierroll.add_measure('org', 'a', 'fact', 'amount * 0.125', 'node');
SELECT step();
CALL hierroll.add_measure('org', 'mean', 'fact', 'amount', 'node', aggregate => 'avg');
SELECT step();
CALL hierroll.add_measure('org', 'grouped', 'fact', 'amount', 'node', group_by => 'amount % 2 AS odd', target => 'org_groups');
SELECT step();
UPDATE fact SET amount = amount + 1;
CALL hierroll.add_measure('org', 'other', 'fact', 'other', 'node');
SELECT step();
UPDATE fact SET amount = amount + 100, other = 2;
SELECT step();

-- One that needs more of the nodes makes everything full, and so does dropping one.
CALL hierroll.add_measure('org', 'by code', 'fact', 'amount', 'node', 'code');
SELECT step();
CALL hierroll.drop_measure('org', 'by code');
CALL hierroll.drop_measure('org', 'a');
CALL hierroll.drop_measure('org', 'mean');
CALL hierroll.drop_measure('org', 'grouped');
CALL hierroll.drop_measure('org', 'other');
SELECT step();

-- A function changes in one of two measures on a table. The filter shows that only that one is read.
CREATE FUNCTION net(numeric) RETURNS numeric IMMUTABLE RETURN $1 * 2;
CREATE TABLE rate AS SELECT 1 AS factor;
CREATE FUNCTION rated(numeric) RETURNS numeric STABLE RETURN $1 * (SELECT factor FROM rate);
CALL hierroll.add_measure('org', 'net', 'bystander', 'net(amount)', 'node', fact_filter => 'node = 2');
SELECT step();
CREATE OR REPLACE FUNCTION net(numeric) RETURNS numeric IMMUTABLE RETURN $1 * 3;
INSERT INTO bystander VALUES (2, 1.5);
SELECT step();

-- These are recalculated each time, and see the nodes and totals as this refresh leaves them.
CREATE VIEW node_view AS SELECT node_id AS node, cardinality(ancestors) AS level FROM org_node;
CREATE FUNCTION steady_total() RETURNS numeric STABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN (SELECT total_value FROM org_summary WHERE node_id = 1 AND measure_type = 'steady'); END $$;
CALL hierroll.add_measure('org', 'rated', 'fact', 'rated(amount) + steady_total()', 'node', aggregate => 'avg');
SELECT step();
UPDATE rate SET factor = 2;
UPDATE fact SET amount = amount + 1;
SELECT step();
TABLE works;
CREATE OR REPLACE FUNCTION rated(numeric) RETURNS numeric IMMUTABLE RETURN $1;
CREATE OR REPLACE FUNCTION steady_total() RETURNS numeric IMMUTABLE RETURN 0;
SELECT step();
UPDATE fact SET amount = amount + 100;
SELECT step();
TABLE works;
CALL hierroll.add_measure('org', 'levels', 'node_view', 'level', 'node');
SELECT step();
INSERT INTO node VALUES (5, 3, 5);
SELECT step();
TABLE works;

DROP VIEW node_view;
CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA measures CASCADE;
