-- Tracking while the log, the sources and what the expressions use are changed around it.
CREATE ROLE regress_stranger;
CREATE SCHEMA upkeep;
GRANT ALL ON SCHEMA upkeep TO regress_stranger;
SET search_path = upkeep;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
CREATE TABLE fact (node int, amount int, due date DEFAULT '2000-01-01', extra jsonb);
INSERT INTO node VALUES (1, NULL), (2, 1);
CALL hierroll.create_hierarchy('org', 'node');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();
SELECT id FROM hierroll.stored_object WHERE name = 'org' AND schema_name = 'upkeep' \gset

-- Adds a fact on the leaf, so that an incremental refresh writes two rows.
CREATE FUNCTION added() RETURNS text LANGUAGE plpgsql
AS $$ BEGIN INSERT INTO fact (node, amount) VALUES (2, 1); RETURN refreshed(); END $$;
CREATE VIEW logged AS SELECT count(*) FROM hierroll.change_log WHERE kind <> 'b' AND object_id IN (:id, 1);

-- The log's index is renamed, joined by others, left invalid, and dropped.
BEGIN;
ALTER INDEX hierroll.change_log_index RENAME TO renamed;
SELECT added();
CREATE INDEX by_size ON hierroll.change_log (length(data)) WHERE kind = 't';
CREATE INDEX by_hash ON hierroll.change_log USING hash (trigger);
CREATE INDEX second ON hierroll.change_log (object_id, kind);
INSERT INTO fact VALUES (2, 1);
SET LOCAL enable_seqscan = off;
SELECT count(*) FROM hierroll.change_log WHERE length(data) > 0 AND kind = 't';
UPDATE pg_index SET indisvalid = false, indisready = false WHERE indexrelid = 'hierroll.renamed'::regclass;
SELECT added();
DROP INDEX hierroll.second;
SELECT added();
DROP INDEX hierroll.renamed, hierroll.by_size, hierroll.by_hash;
SELECT added();
SELECT total_value FROM org_summary WHERE node_id = 1;
ROLLBACK;

-- Triggers that the hierarchy did not make log nothing, whatever they are on and whichever id they give.
GRANT TRIGGER ON fact TO regress_stranger;
SET ROLE regress_stranger;
CREATE TEMP TABLE scratch (node int, amount int);
CREATE TABLE own (LIKE scratch);
CREATE TRIGGER a AFTER INSERT ON scratch FOR EACH ROW EXECUTE FUNCTION hierroll.log_change(:id, 'facts', 'amount', 'node');
CREATE TRIGGER b AFTER INSERT ON own FOR EACH ROW EXECUTE FUNCTION hierroll.log_change(:id, 'facts', 'amount', 'node');
CREATE TRIGGER c AFTER INSERT ON own EXECUTE FUNCTION hierroll.log_change(1, 'stored');
CREATE TRIGGER d AFTER INSERT ON fact FOR EACH ROW EXECUTE FUNCTION hierroll.log_change(1, 'facts', 'amount');
CREATE TRIGGER e AFTER INSERT ON fact FOR EACH ROW EXECUTE FUNCTION hierroll.log_change(:id, 'shape');
INSERT INTO scratch VALUES (2, 1);
INSERT INTO own VALUES (2, 1);
DROP TABLE scratch, own;
RESET ROLE;
TABLE logged;
SELECT added();
CALL hierroll.track_changes('org');
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'fact'::regclass;

-- A source that is renamed, written and renamed back loses nothing. Nor does its schema.
ALTER TABLE fact RENAME TO away;
INSERT INTO away VALUES (2, 10);
ALTER TABLE away RENAME TO fact;
ALTER SCHEMA upkeep RENAME TO elsewhere;
INSERT INTO elsewhere.fact VALUES (2, 100);
ALTER SCHEMA elsewhere RENAME TO upkeep;
SELECT refreshed();
SELECT total_value FROM org_summary WHERE node_id = 1;

-- Another table is swapped in. It gets triggers, the old one stops logging, and stray entries go.
INSERT INTO hierroll.change_log VALUES (1, '+', 0, '');
CREATE TABLE new_fact (LIKE fact INCLUDING ALL);
ALTER TABLE fact RENAME TO old_fact;
ALTER TABLE new_fact RENAME TO fact;
SELECT added();
INSERT INTO old_fact VALUES (2, 1000);
TABLE logged;
SELECT added();
DROP TABLE fact;
ALTER TABLE old_fact RENAME TO fact;
SELECT refreshed();
SELECT added();
SELECT total_value FROM org_summary WHERE node_id = 1;

-- Without the list, as after a restore, nothing is logged, and so the refresh is full.
DELETE FROM hierroll.logging_trigger WHERE object_id = :id;
CREATE SCHEMA any_new_schema_empties_the_cache;
DROP SCHEMA any_new_schema_empties_the_cache;
SELECT added();
SELECT added();

-- One source is attached to another, and detached again.
CREATE TABLE big (LIKE fact) PARTITION BY RANGE (amount);
CALL hierroll.add_measure('org', 'big', 'big', 'amount', 'node');
ALTER TABLE big ATTACH PARTITION fact DEFAULT;
SELECT refreshed();
SELECT added();
SELECT measure_type, total_value FROM org_summary WHERE node_id = 1 ORDER BY 1;
ALTER TABLE big DETACH PARTITION fact;

-- Triggers are not put back by a refresh in the midst of a statement that would not fire them.
DROP TABLE big;
CREATE TABLE big (LIKE fact) PARTITION BY RANGE (amount);
CREATE TABLE part PARTITION OF big DEFAULT;
INSERT INTO part (node, amount) SELECT 2, sign(length(refreshed()));
SELECT refreshed();
INSERT INTO part VALUES (2, 1);
SELECT refreshed();

-- An orphan goes from a partition too, which keeps its two triggers.
CREATE TRIGGER orphan AFTER TRUNCATE ON part EXECUTE FUNCTION hierroll.log_change(1, 'truncate');
CALL hierroll.track_changes('org');
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'part'::regclass;
CALL hierroll.drop_measure('org', 'big');
SELECT refreshed();
SELECT added();

-- A measure that needs no other columns leaves the sources to their writers, coming and going.
CALL hierroll.add_measure('org', 'dated', 'fact', 'amount', 'node', fact_filter => 'due IS NOT NULL');
BEGIN;
CALL hierroll.add_measure('org', 'count', 'fact', NULL, 'node', aggregate => 'count');
CALL hierroll.drop_measure('org', 'dated');
CALL hierroll.drop_measure('org', 'count');
SELECT refreshed();
SELECT DISTINCT mode FROM pg_locks WHERE relation IN ('fact'::regclass, 'node'::regclass) AND pid = pg_backend_pid();
COMMIT;
SELECT added();

-- What an expression uses is replaced, at one remove or more.
CREATE FUNCTION after(change text, value text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.add_measure('org', 'm', 'fact', value, 'node', replace => true);
    PERFORM refreshed();
    RETURN NEXT added();
    EXECUTE change;
    RETURN NEXT refreshed();
END
$$;
CREATE FUNCTION "The rate"() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 2; END';
CREATE FUNCTION inner_rate() RETURNS int RETURN "The rate"();
CREATE FUNCTION by_string(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 * INNER_RATE(); END';
CREATE FUNCTION by_tree(int) RETURNS int IMMUTABLE RETURN $1 * inner_rate();
CREATE FUNCTION by_execute(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN EXECUTE 'SELECT $1 * inner' || '_rate()' INTO n USING n; RETURN n; END $$;
SELECT after(format($$CREATE OR REPLACE FUNCTION "The rate"() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN %s; END'$$, rate), value)
FROM (VALUES (3, 'by_string(amount)'), (4, 'by_tree(amount)'), (5, 'by_execute(amount)')) cases (rate, value);
SELECT after('CREATE FUNCTION unrelated() RETURNS int RETURN 1', 'by_string(amount)');

CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
CREATE FUNCTION by_operator(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 ### 5; END';
SELECT after('DROP OPERATOR ### (int, int); CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4mul)', 'amount ### 5');
CREATE TYPE box_of AS (n int);
CREATE FUNCTION unbox(box_of) RETURNS int IMMUTABLE RETURN ($1).n;
CREATE CAST (box_of AS int) WITH FUNCTION unbox;
CREATE FUNCTION by_cast(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN ROW($1)::box_of::int; END';
SELECT after('CREATE OR REPLACE FUNCTION unbox(box_of) RETURNS int IMMUTABLE RETURN ($1).n * 2', 'by_cast(amount)');
CREATE FUNCTION plus(int, int) RETURNS int IMMUTABLE RETURN $1 + $2;
DROP OPERATOR ### (int, int);
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = plus);
SELECT after('CREATE OR REPLACE FUNCTION plus(int, int) RETURNS int IMMUTABLE RETURN $1 - $2', 'by_operator(amount)');
CREATE DOMAIN small AS int;
CREATE FUNCTION by_domain(int) RETURNS int IMMUTABLE LANGUAGE plpgsql
AS 'BEGIN RETURN $1::small; EXCEPTION WHEN check_violation THEN RETURN 0; END';
SELECT after('ALTER DOMAIN small ADD CHECK (VALUE < 50)', 'by_domain(amount)');

-- An argument's default is not immutable, directly or inside a function that is inlined.
CREATE FUNCTION overdue(due date, today date DEFAULT now()) RETURNS int IMMUTABLE
LANGUAGE plpgsql AS 'BEGIN RETURN (due < today)::int; END';
CREATE FUNCTION late(due date) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT overdue(due)';
SELECT after('SELECT', value) FROM unnest(ARRAY['overdue(due)', 'late(due)', $$overdue(due, '2001-01-01')$$]) value;

-- Wide rows. An insert is copied, and so is a small update; a larger one is only noted.
CREATE FUNCTION document(v int, kb int) RETURNS jsonb
RETURN (SELECT jsonb_build_object('v', v, 'pad', string_agg(md5(i::text), '')) FROM generate_series(1, kb * 32) i);
TRUNCATE fact;
CALL hierroll.add_measure('org', 'm', 'fact', $$(extra->>'v')::int$$, 'node', replace => true);
SELECT refreshed();
INSERT INTO fact (node, amount, extra) SELECT 2, kb, document(1, kb) FROM unnest(ARRAY[3, 48]) kb;
SELECT refreshed();
UPDATE fact SET extra = document(10, 3) WHERE amount = 3;
SELECT refreshed();
UPDATE fact SET node = 1 WHERE amount = 48;
SELECT kind, data FROM hierroll.change_log WHERE object_id = :id AND kind <> 'b';
SELECT refreshed();
SELECT total_value FROM org_summary ORDER BY node_id;

-- This stands in for Citus's catalog. A table that it lists gets no triggers, and those that it has are not trusted.
BEGIN;
SET LOCAL allow_system_table_mods = on;
CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass);
INSERT INTO pg_dist_partition VALUES ('fact');
SELECT refreshed();
SELECT refreshed();
CALL hierroll.track_changes('org');
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'fact'::regclass;
SELECT refreshed();
ROLLBACK;

CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA upkeep CASCADE;
DROP ROLE regress_stranger;
