-- A full refresh of a stored hierarchy: what it writes, what verify finds, and whose rights it has.
CREATE SCHEMA refreshing;
SET search_path = refreshing;
\set SHOW_CONTEXT never

CREATE VIEW last_run AS
SELECT mode, reason, rows_written, nodes, facts FROM hierroll.runs ORDER BY started_at DESC LIMIT 1;

-- The worked example, whose right values are in the file's header.
\set ECHO none
\i examples/dreamhouse.sql
\set ECHO all
CALL hierroll.create_hierarchy('dream', 'hierarchy_node', label => 'name', path_to_root => 'path_to_root', levels => 2);
CALL hierroll.add_measure('dream', 'amount', 'opportunity', 'amount', 'account_id, contact_id', 'reference_id', unit => 'USD');
CALL hierroll.refresh('dream');
SELECT * FROM dream_summary ORDER BY node_id;
SELECT node_id, parent_id, label, depth, root_id, is_leaf, status, ancestors, distances, label_path, level_1, level_2 FROM dream_node ORDER BY node_id;
TABLE last_run;
CALL hierroll.drop_hierarchy('dream');

-- R>P, R>Q, P>C
CREATE TABLE node (id text PRIMARY KEY, parent text, name text);
CREATE TABLE fact (node text, amount numeric, stage text DEFAULT 'won', currency text);
INSERT INTO node VALUES ('R', NULL), ('P', 'R'), ('Q', 'R'), ('C', 'P');
INSERT INTO fact VALUES ('C', 5), ('P', 3);
CALL hierroll.create_hierarchy('org', 'node', parent => 'parent', label => 'name', levels => 3, attributes => 'length(name) AS letters');
CALL hierroll.add_measure('org', 'won', 'fact', 'amount', 'node', fact_filter => $$stage = 'won'$$);
CREATE VIEW totals AS
SELECT measure_type, string_agg(concat_ws(' ', node_id, node_value, child_value, total_value), ', ' ORDER BY node_id)
FROM org_summary GROUP BY 1 ORDER BY 1;

SELECT relation, problem, count(*) FROM hierroll.verify('org') GROUP BY 1, 2 ORDER BY 1;
CALL hierroll.refresh('org');
TABLE totals;

-- Refreshing again writes no row.
CREATE TABLE versions AS SELECT ctid AS place FROM org_summary UNION ALL SELECT ctid FROM org_node;
CALL hierroll.refresh('org');
CALL hierroll.refresh('org', full_refresh => true);
SELECT ctid FROM org_summary UNION ALL SELECT ctid FROM org_node EXCEPT ALL TABLE versions;
TABLE last_run;

-- A moved node: P 3, Q 5, R 8. Two summary rows and three node rows differ.
UPDATE node SET parent = 'Q' WHERE id = 'C';
SELECT relation, problem, node_id, measure_type, stored->'total_value' AS stored, fresh->'total_value' AS fresh
FROM hierroll.verify('org') ORDER BY 1, 3;
CALL hierroll.refresh('org');
TABLE totals;
TABLE last_run;
SELECT * FROM hierroll.verify('org');

-- It sees the transaction's own changes, and is rolled back with them.
BEGIN;
UPDATE node SET parent = NULL WHERE id = 'C';
CALL hierroll.refresh('org');
TABLE totals;
ROLLBACK;
TABLE totals;

-- A deleted node loses its rows, and its child is an orphan.
BEGIN;
DELETE FROM node WHERE id = 'Q';
SELECT problem, node_id, stored, fresh FROM hierroll.verify('org') WHERE problem = 'extra' AND measure_type = 'won';
CALL hierroll.refresh('org');
TABLE totals;
SELECT node_id, parent_id, depth, root_id, status, ancestors, label_path, level_1 FROM org_node ORDER BY 1;
ROLLBACK;

-- A loop: its nodes have no totals and no ancestors, and C below it keeps its 5.
BEGIN;
UPDATE node SET parent = 'Q' WHERE id = 'R';
CALL hierroll.refresh('org');
TABLE totals;
SELECT node_id, parent_id, depth, status, ancestors FROM org_node ORDER BY 1;
ROLLBACK;

-- A fact leaves the filter; a label reaches the rows below it.
UPDATE fact SET stage = 'lost' WHERE amount = 5;
UPDATE node SET name = 'East/West' WHERE id = 'Q';
CALL hierroll.refresh('org');
TABLE totals;
SELECT node_id, label, label_path, level_1, level_2, level_3, letters FROM org_node ORDER BY 1;

-- A value with more decimals changes how every sum is shown.
UPDATE fact SET amount = 3.0 WHERE amount = 3;
CALL hierroll.refresh('org');
TABLE totals;

-- One measure can be refreshed alone.
CALL hierroll.add_measure('org', 'deals', 'fact', links => 'node', aggregate => 'count');
UPDATE fact SET amount = 4 WHERE node = 'P';
CALL hierroll.refresh('org', 'deals');
TABLE totals;
SELECT DISTINCT measure_type FROM hierroll.verify('org');

-- Whatever else was done to the tables is undone, but a column that a user added is left alone.
ALTER TABLE org_summary ADD COLUMN note text;
UPDATE org_summary SET total_value = 99, note = 'kept' WHERE node_id = 'R' AND measure_type = 'deals';
INSERT INTO org_summary (node_id, measure_type) VALUES ('R', 'stray'), ('nobody', 'won');
DELETE FROM org_node WHERE node_id = 'P';
CALL hierroll.refresh('org');
TABLE totals;
SELECT (SELECT count(note) FROM org_summary) AS notes, (SELECT count(*) FROM org_node) AS nodes;

-- Groups: rows come and go with their facts, and NULL is a group.
CALL hierroll.add_measure('org', 'money', 'fact', 'amount', 'node', group_by => 'currency', target => 'by_currency');
INSERT INTO fact VALUES ('C', 100, 'won', 'EUR'), ('R', 100, 'won', 'USD');
CALL hierroll.refresh('org');
SELECT node_id, currency, node_value, child_value, total_value FROM by_currency ORDER BY 2, 1;
CALL hierroll.refresh('org');
TABLE last_run;
UPDATE fact SET currency = 'GBP' WHERE currency = 'USD';
UPDATE fact SET node = 'P' WHERE currency = 'EUR';
DELETE FROM fact WHERE amount = 5;
SELECT problem, node_id, coalesce(fresh, stored)->>'currency' AS currency FROM hierroll.verify('org')
WHERE measure_type = 'money' ORDER BY 3, 2;
CALL hierroll.refresh('org');
SELECT node_id, currency, node_value, child_value, total_value FROM by_currency ORDER BY 2, 1;

-- The three measures share one scan of the facts.
BEGIN;
SELECT pg_stat_get_xact_numscans('fact'::regclass) AS scans \gset
CALL hierroll.refresh('org');
SELECT pg_stat_get_xact_numscans('fact'::regclass) - :scans AS scans;
COMMIT;

-- Bad calls
CALL hierroll.refresh(NULL);
CALL hierroll.refresh('nothing');
CALL hierroll.refresh('org', 'nothing');
CALL hierroll.refresh('org', wait => NULL);
SELECT * FROM hierroll.verify('nothing');
SET hierroll.max_depth = 1;
CALL hierroll.refresh('org');
RESET hierroll.max_depth;

DROP VIEW totals;
CALL hierroll.drop_hierarchy('org');

-- Several parents: the rows do not depend on the order of the edges.
CREATE TABLE part (id int, parent int);
INSERT INTO part VALUES (1, NULL), (2, 1), (3, 1), (4, 3), (4, 2), (5, 4), (5, 1);
CALL hierroll.create_hierarchy('parts', 'part', 'id', 'parent', several_parents => true, levels => 0);
CALL hierroll.refresh('parts');
SELECT node_id, parent_id, depth, ancestors, distances, label_path FROM parts_node ORDER BY 1;
WITH old AS (DELETE FROM part RETURNING *) INSERT INTO part SELECT * FROM old ORDER BY id DESC, parent;
SELECT * FROM hierroll.verify('parts');
CALL hierroll.drop_hierarchy('parts');

-- A plain role needs no grant. A policy that applies to it is an error, behind a view too.
CREATE ROLE regress_analyst;
CREATE ROLE regress_stranger;
GRANT ALL ON SCHEMA refreshing TO regress_analyst, regress_stranger;
SET ROLE regress_analyst;
CREATE TABLE team AS SELECT 1 AS id, NULL::int AS parent;
CREATE TABLE sale AS SELECT 1 AS team, amount FROM unnest('{10, 200}'::int[]) amount;
CREATE VIEW all_sales AS TABLE sale;
CALL hierroll.create_hierarchy('teams', 'team', 'id', 'parent', attributes => 'current_user::text AS run_by');
CALL hierroll.add_measure('teams', 'sales', 'all_sales', 'amount', 'team');
CALL hierroll.refresh('teams');
CREATE POLICY small ON sale USING (amount < 100);
ALTER TABLE sale ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CALL hierroll.refresh('teams');
SELECT total_value FROM teams_summary;
CALL hierroll.create_hierarchy('teams', 'team', 'id', 'parent', attributes => 'current_user::text AS run_by',
                               apply_policies => true, replace => true);

-- Whoever calls, it runs as the owner.
RESET ROLE;
CALL hierroll.refresh('teams');
SELECT total_value, run_by FROM teams_summary JOIN teams_node USING (node_id);
SET ROLE regress_stranger;
CALL hierroll.refresh('teams');
SELECT * FROM hierroll.verify('teams');
RESET ROLE;

CALL hierroll.drop_hierarchy('teams');
SET client_min_messages = warning;
DROP SCHEMA refreshing CASCADE;
DROP ROLE regress_analyst, regress_stranger;
