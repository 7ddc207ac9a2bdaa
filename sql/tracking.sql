-- What is refreshed incrementally, and what tracking leaves behind.
CREATE ROLE regress_owner;
CREATE ROLE regress_writer;
CREATE SCHEMA tracking AUTHORIZATION regress_owner;
GRANT USAGE ON SCHEMA tracking TO regress_writer;
SET search_path = tracking;
SET ROLE regress_owner;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- 1>2, 1>3, 2>4
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, note text);
CREATE TABLE fact (id int PRIMARY KEY, node int, partner int, amount numeric(12, 2), units int DEFAULT 1,
                   currency text, note text);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
CALL hierroll.create_hierarchy('org', 'node');
CALL hierroll.add_measure('org', 'sales', 'fact', 'amount', 'node, partner');
CREATE VIEW totals AS
SELECT measure_type, string_agg(concat_ws('/', node_value, child_value, total_value), '  ' ORDER BY node_id)
FROM org_summary GROUP BY 1 ORDER BY 1;
CREATE VIEW triggers AS
SELECT tgrelid::regclass::text AS relation, string_agg(split_part(tgname, '_', 3), ', ' ORDER BY tgname)
FROM pg_trigger WHERE tgfoid = 'hierroll.log_change'::regproc GROUP BY 1 ORDER BY 1;

CALL hierroll.track_changes('org');
TABLE triggers;
SELECT refreshed();
SELECT refreshed();

-- A fact linked to 4 and 3 counts once in 1.
INSERT INTO fact VALUES (1, 4, 3, 10);
SELECT refreshed();
TABLE totals;
UPDATE fact SET partner = 2;
SELECT refreshed();
TABLE totals;
COPY fact (id, node, amount) FROM stdin;
2	3	5
3	99	7
4	1	\N
\.
SELECT refreshed();
MERGE INTO fact USING (VALUES (2, 6), (3, 0), (5, 1)) new (id, amount) ON fact.id = new.id
WHEN MATCHED AND new.amount = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET amount = new.amount
WHEN NOT MATCHED THEN INSERT (id, node, amount) VALUES (new.id, 1, new.amount);
SELECT refreshed();
TABLE totals;

-- Calling it again changes nothing, and a full refresh can be asked for.
CALL hierroll.track_changes('org');
SELECT refreshed();
INSERT INTO fact VALUES (6, 1, NULL, 1);
CALL hierroll.refresh('org', full_refresh => true);
SELECT mode, reason FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1;
SELECT refreshed();

-- A column that is not in use is not logged.
UPDATE fact SET note = 'seen', amount = amount;
UPDATE node SET note = 'seen';
RESET ROLE;
SELECT count(*) FROM hierroll.change_log WHERE kind <> 'b';
SET ROLE regress_owner;

-- The log is rolled back with the changes, and with a refresh.
BEGIN;
DELETE FROM fact WHERE id = 6;
SAVEPOINT one;
DELETE FROM fact;
SELECT refreshed();
ROLLBACK TO one;
SELECT refreshed();
COMMIT;
TABLE totals;

-- New measures are tracked too, and all are refreshed even if one is named.
CALL hierroll.add_measure('org', 'price', 'fact', 'amount / units', 'node', aggregate => 'avg');
CALL hierroll.add_measure('org', 'money', 'fact', 'amount', 'node', group_by => 'currency', target => 'money');
TABLE triggers;
SELECT refreshed();
INSERT INTO fact (id, node, amount, currency) VALUES (7, 4, 20, 'EUR');
CALL hierroll.refresh('org', 'sales');
SELECT mode FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1;
SELECT node_id, round(total_value, 2) FROM org_summary WHERE measure_type = 'price' ORDER BY 1;
SELECT node_id, currency, total_value FROM money ORDER BY 2, 1;

-- A group's rows stay while it has a fact, even one of 0 or NULL, and no longer.
UPDATE fact SET amount = NULL WHERE id = 7;
SELECT refreshed();
SELECT count(*) FROM money WHERE currency = 'EUR';
UPDATE fact SET currency = NULL WHERE id = 7;
SELECT refreshed();
SELECT count(*) FROM money WHERE currency = 'EUR';

-- A writer needs no rights of ours, and a row on which a measure fails is written all the same.
GRANT INSERT ON fact TO regress_writer;
SET ROLE regress_writer;
INSERT INTO fact (id, node, amount, units) VALUES (8, 4, 3, 0);
SELECT count(*) FROM hierroll.change_log;
SET ROLE regress_owner;
SELECT count(*) FROM hierroll.change_log;
SELECT refreshed();
UPDATE fact SET units = 1 WHERE id = 8;
SELECT refreshed();

-- Not even a right on all tables opens the log.
RESET ROLE;
GRANT pg_read_all_data TO regress_writer;
SET ROLE regress_writer;
SELECT count(*) FROM hierroll.change_log;
SET ROLE regress_owner;

-- Writes go on after a column is renamed or dropped.
ALTER TABLE fact RENAME units TO pieces;
INSERT INTO fact (id, node, amount) VALUES (9, 4, 1);
ALTER TABLE fact RENAME pieces TO units;
SELECT refreshed();
ALTER TABLE fact DROP units;
UPDATE fact SET amount = 2 WHERE id = 9;
CALL hierroll.drop_measure('org', 'price');
TABLE triggers;
SELECT refreshed();
DELETE FROM fact WHERE id = 9;
SELECT refreshed();

-- The caller must own the sources. A measure on another's table can be added, but is not tracked.
RESET ROLE;
CREATE TABLE budget AS SELECT 4 AS node, 100 AS amount;
GRANT SELECT, TRIGGER ON budget TO regress_owner;
SET ROLE regress_owner;
CALL hierroll.add_measure('org', 'budget', 'budget', 'amount', 'node');
SELECT refreshed();
CALL hierroll.track_changes('org');
RESET ROLE;
CALL hierroll.track_changes('org');
SELECT refreshed();
UPDATE budget SET amount = 200;
SELECT refreshed();

-- The log does not give the owner rows that it can no longer select.
UPDATE budget SET amount = 300;
REVOKE SELECT ON budget FROM regress_owner;
SELECT refreshed();
SET ROLE regress_owner;
CALL hierroll.drop_measure('org', 'budget');
SELECT refreshed();

-- Without refreshes the log stops growing, at about 33,000 entries.
INSERT INTO fact (id, node, amount) SELECT i, 4, i FROM generate_series(100, 70000) i;
RESET ROLE;
SELECT count(*) AS entries, count(*) < 60000 AS bounded FROM hierroll.change_log \gset
UPDATE fact SET amount = 1 WHERE id = 100;
SELECT :'bounded', count(*) = :entries FROM hierroll.change_log;
SET ROLE regress_owner;
SELECT refreshed();
DELETE FROM fact WHERE id = 100;
SELECT refreshed();

-- Turning it off removes triggers, log and tallies. So does dropping the hierarchy.
DELETE FROM fact WHERE id = 101;
CALL hierroll.track_changes('org', enable => false);
RESET ROLE;
SELECT (SELECT count(*) FROM triggers), (SELECT count(*) FROM hierroll.change_log), to_regclass('money_tally');
SELECT refreshed();
CALL hierroll.track_changes('org');
DELETE FROM fact WHERE id = 102;
SELECT relowner::regrole FROM pg_class WHERE oid = 'money_tally'::regclass;
DROP VIEW totals;
CALL hierroll.drop_hierarchy('org');
SELECT (SELECT count(*) FROM triggers), (SELECT count(*) FROM hierroll.change_log), to_regclass('money_tally');

-- Indexed nodes and edges are looked up. Others are scanned once for each use, even if the planner
-- expects the filter to leave one row.
CREATE TABLE many AS SELECT i AS id, nullif(i / 2, 0) AS parent, i::text AS code FROM generate_series(1, 10000) i;
CREATE TABLE few (code text, amount numeric);
INSERT INTO few VALUES ('1', 0.5);
ANALYZE many;
CALL hierroll.create_hierarchy('big', 'many', 'id', node_filter => 'id * 0 = 0 AND id - id = 0',
                               edges => 'many', edge_child => 'id', edge_parent => 'parent');
CALL hierroll.add_measure('big', 'amount', 'few', 'amount', 'code', 'code');
CALL hierroll.track_changes('big');
CALL hierroll.refresh('big');
CREATE FUNCTION rows_scanned() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before bigint := pg_stat_get_xact_tuples_returned('many'::regclass);
BEGIN
    INSERT INTO few SELECT (i * 999)::text, 1 FROM generate_series(1, 5) i;
    CALL hierroll.refresh('big');
    RETURN pg_stat_get_xact_tuples_returned('many'::regclass) - before;
END
$$;
SELECT rows_scanned();
CREATE UNIQUE INDEX ON many (id);
CREATE UNIQUE INDEX ON many (code);
SELECT rows_scanned();
SELECT refreshed('big');
CALL hierroll.drop_hierarchy('big');

-- Awkward names, keys that are equal without being alike, and a link that only its filter makes safe.
CREATE DOMAIN code AS numeric CHECK (VALUE > 0);
CREATE TABLE "Odd %s" ("the id" code, "the parent" numeric, stored char(4), raw text);
CREATE TABLE "it's" ("a'b" numeric, "ü\" varchar, big bigint, fresh int[], amount smallint);
INSERT INTO "Odd %s" VALUES (1.0, NULL, 'a', '1'), (2, 1.00, 'b', '2'), (3, 2, 'c', 'none');
CALL hierroll.create_hierarchy('odd', '"Odd %s"', 'the id', 'the parent', attributes => 'stored',
                               node_filter => $$raw ~ '^\d+$'$$);
CALL hierroll.track_changes('odd');
CALL hierroll.add_measure('odd', 'it''s', '"it''s"', 'amount', 'a''b', group_by => 'fresh', target => 'odd_groups');
CALL hierroll.add_measure('odd', '%s', '"it''s"', NULL, '"ü\", big', 'stored, raw::int', 'count');
SELECT refreshed('odd');
INSERT INTO "it's" VALUES (2.000, NULL, 1e12, '{}', 5), (1, 'b ', 1, NULL, 7), (-1, NULL, 2, '{NULL}', 1);
SET search_path = '';
CALL hierroll.refresh('tracking.odd');
SET search_path = tracking;
SELECT mode, (SELECT count(*) FROM hierroll.verify('odd')) FROM hierroll.runs WHERE name = 'odd' ORDER BY run DESC LIMIT 1;
SELECT node_id, total_value FROM odd_summary ORDER BY 1;
SELECT node_id, fresh, total_value FROM odd_groups ORDER BY 1, 2;

-- Tracking outlasts a change of the key's type.
CALL hierroll.create_hierarchy('odd', '"Odd %s"', '"the id"::int', '"the parent"::int', node_filter => $$raw <> 'none'$$,
                               replace => true);
SELECT refreshed('odd');
CALL hierroll.add_measure('odd', 'clash', '"it''s"', 'amount', 'big', '"the id"', group_by => 'big', target => 'odd_summary_tally');
CALL hierroll.add_measure('odd', 'mean', '"it''s"', 'amount', 'big', '"the id"', 'avg');
CALL hierroll.drop_measure('odd', 'clash');
SELECT refreshed('odd');
DELETE FROM "it's" WHERE big = 1;
SELECT refreshed('odd');
CALL hierroll.drop_hierarchy('odd');

CALL hierroll.track_changes('org');
CREATE TRIGGER misuse BEFORE INSERT ON node FOR EACH ROW EXECUTE FUNCTION hierroll.log_change();
INSERT INTO node VALUES (5);

SET client_min_messages = warning;
DROP SCHEMA tracking CASCADE;
DROP ROLE regress_owner, regress_writer;
