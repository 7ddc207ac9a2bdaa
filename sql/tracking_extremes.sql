-- Minima and maxima are refreshed incrementally. Each refresh is checked against a full calculation.
CREATE SCHEMA tracking_extremes;
SET search_path = tracking_extremes;
SET client_min_messages = error;
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- 1>2>4>5 and 1>3. Fact 1 is linked to both 1 and 5, so it is in no child value of node 1.
CREATE TABLE node (id int PRIMARY KEY, parent int);
CREATE TABLE fact (id int, node int, partner int, amount numeric);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1), (4, 2), (5, 4);
INSERT INTO fact VALUES (1, 5, 1, 90), (2, 3, NULL, 70), (3, 5, NULL, 50), (4, 4, NULL, 0), (5, 9, NULL, 8), (6, 9, NULL, 6);
CALL hierroll.create_hierarchy('org', 'node', parent => 'parent');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node, partner', aggregate => 'max');
CALL hierroll.track_changes('org');
CREATE VIEW totals AS
SELECT string_agg(format('%s=%s/%s/%s', node_id, node_value, child_value, total_value), ' ' ORDER BY node_id) FROM org_summary;
SELECT refreshed();
TABLE totals;

-- The next best below node 1 is not its child's total of 90, but the 50 beside that.
DELETE FROM fact WHERE id = 2;
SELECT refreshed();
TABLE totals;

-- Another fact with the same value does count. Of equal values, the one with most decimals is shown.
INSERT INTO fact VALUES (7, 3, NULL, 90), (8, 5, NULL, 90), (9, 4, NULL, 90.00);
SELECT refreshed();
TABLE totals;
DELETE FROM fact WHERE id IN (7, 9);
SELECT refreshed();
TABLE totals;

-- A branch takes its values along, and NaN is the highest of all.
UPDATE node SET parent = 3 WHERE id = 5;
UPDATE fact SET amount = 'NaN' WHERE id = 3;
SELECT refreshed();
TABLE totals;
DELETE FROM fact WHERE node = 5;
SELECT refreshed();
TABLE totals;

-- The highest of the unplaced facts follows too.
DELETE FROM fact WHERE id = 5;
SELECT refreshed();
SELECT unplaced_facts, unplaced_amount FROM hierroll.measure_finding;
DROP VIEW totals;
CALL hierroll.drop_hierarchy('org');

-- In a large table, only a node that loses its own extreme needs the index on the link.
CREATE TABLE big (id int PRIMARY KEY, parent int);
CREATE TABLE visit (node int, at timestamptz);
INSERT INTO big SELECT i, nullif(i / 4, 0) FROM generate_series(1, 3000) i;
INSERT INTO visit SELECT 1 + i % 3000, timestamptz '2025-01-01 UTC' + i * interval '1 minute' FROM generate_series(0, 11999) i;
ANALYZE big, visit;
CALL hierroll.create_hierarchy('org', 'big', parent => 'parent', levels => 0);
CALL hierroll.add_measure('org', 'latest', 'visit', 'at', 'node', aggregate => 'max');
CALL hierroll.add_measure('org', 'visits', 'visit', links => 'node', aggregate => 'count');
CALL hierroll.track_changes('org');
SELECT refreshed();
INSERT INTO visit VALUES (2000, 'infinity');
DELETE FROM visit WHERE at = '2025-01-01 UTC';
SELECT refreshed();
DELETE FROM visit WHERE at = 'infinity';
SELECT refreshed();
CREATE INDEX ON visit (node);

-- Node 3000 has the last visit of all, and five ancestors. The one before is that of its cousin 2999.
DELETE FROM visit WHERE at = (SELECT max(at) FROM visit);
SELECT refreshed();
SELECT to_timestamp(total_value) = (SELECT max(at) FROM visit) FROM org_summary WHERE (node_id, measure_type) = (2, 'latest');
CALL hierroll.drop_hierarchy('org');

DROP SCHEMA tracking_extremes CASCADE;
