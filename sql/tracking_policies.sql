-- A source's row-level security keeps it from being followed only while it applies to the hierarchy's owner.
CREATE ROLE regress_reporter;
CREATE ROLE regress_keeper;
CREATE ROLE regress_clerk;
CREATE SCHEMA policies AUTHORIZATION regress_reporter;
GRANT ALL ON SCHEMA policies TO PUBLIC;
SET search_path = policies;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

SET ROLE regress_reporter;
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
CREATE TABLE fact (node int, amount int);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1);
ALTER TABLE node ENABLE ROW LEVEL SECURITY;
ALTER TABLE fact ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_two ON fact USING (node = 2);
CALL hierroll.create_hierarchy('org', 'node', apply_policies => true);
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();
RESET ROLE;

-- Each step adds 1 that the policy shows, and 100 that it hides.
CREATE FUNCTION step() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    how text;
BEGIN
    INSERT INTO fact VALUES (2, 1), (3, 100);
    how = refreshed();
    RETURN (SELECT total_value FROM org_summary WHERE node_id = 1) || ', ' || how;
END
$$;
CREATE VIEW works AS SELECT incremental FROM hierroll.health WHERE name = 'org';

-- The owner of a table is exempt, unless that is forced. Nothing is logged meanwhile.
SELECT step();
TABLE works;
ALTER TABLE fact FORCE ROW LEVEL SECURITY;
TABLE works;
SELECT step();
UPDATE fact SET node = 5 - node;
UPDATE fact SET node = 5 - node;
SELECT count(*) FROM hierroll.change_log WHERE kind <> 'b';
ALTER TABLE fact NO FORCE ROW LEVEL SECURITY;
SELECT step();
SELECT step();

-- So is a member of the owner, for as long as it inherits from it.
ALTER TABLE fact OWNER TO regress_keeper;
GRANT SELECT ON fact TO regress_reporter;
SELECT step();
GRANT regress_keeper TO regress_reporter;
SELECT step();
SELECT step();
REVOKE regress_keeper FROM regress_reporter;
SELECT step();

-- So is a role that bypasses policies.
ALTER ROLE regress_reporter BYPASSRLS;
SELECT step();
SELECT step();
ALTER ROLE regress_reporter NOBYPASSRLS;
SELECT step();
ALTER ROLE regress_reporter BYPASSRLS;
SELECT step();

-- A policy that applied only between two refreshes changes nothing. A writer is logged under its own policy, and cannot read the log.
ALTER ROLE regress_reporter NOBYPASSRLS;
GRANT pg_read_all_data, pg_write_all_data TO regress_clerk;
SET ROLE regress_clerk;
UPDATE fact SET amount = 2;
SELECT count(*) FROM hierroll.change_log;
RESET ROLE;
ALTER ROLE regress_reporter BYPASSRLS;
SELECT step();

-- Without apply_policies, a policy that comes to apply is an error, as it is for a full refresh.
CALL hierroll.create_hierarchy('org', 'node', apply_policies => false, replace => true);
SELECT step();
SELECT step();
ALTER ROLE regress_reporter NOBYPASSRLS;
SELECT step();

CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA policies CASCADE;
DROP ROLE regress_reporter, regress_keeper, regress_clerk;
