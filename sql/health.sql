-- hierroll.health without pg_cron; test/t/health.pl has the jobs.
CREATE SCHEMA health;
SET search_path = health;
SET client_min_messages = error;
CREATE VIEW shown AS
SELECT name, kind, refreshed_at IS NOT NULL AS refreshed, unplaced_facts, broken_nodes, incremental, problem
FROM hierroll.health WHERE name LIKE 'health\_%' ORDER BY 1;

CREATE TABLE node (id int PRIMARY KEY, parent int, active boolean DEFAULT true);
CREATE TABLE fact (node int, amount int);
INSERT INTO node VALUES (1, NULL), (2, 1);
INSERT INTO fact VALUES (2, 5), (NULL, 1);
CALL hierroll.create_hierarchy('health_h', 'node', parent => 'parent');
CALL hierroll.create_pipeline('health_p', 'health', 'public');
TABLE shown;

-- A fact without a link is not unplaced.
CALL hierroll.add_measure('health_h', 'sum', 'fact', 'amount', 'node');
CALL hierroll.add_measure('health_h', 'count', 'fact', links => 'node', aggregate => 'count');
CALL hierroll.refresh('health_h', 'sum');
TABLE shown;
CALL hierroll.refresh('health_h');
TABLE shown;

-- Two measures lose the same fact, which counts once. Accepting it takes both.
INSERT INTO fact VALUES (7, 880);
CALL hierroll.refresh('health_h');
TABLE shown;
CALL hierroll.add_measure('health_h', 'count', 'fact', links => 'node', aggregate => 'count', unplaced => 'ignore', replace => true);
CALL hierroll.refresh('health_h');
TABLE shown;
CALL hierroll.add_measure('health_h', 'sum', 'fact', 'amount', 'node', unplaced => 'ignore', replace => true);
CALL hierroll.refresh('health_h');
TABLE shown;

-- What would fail the next refresh shows at once, and looking keeps no lock on a source.
BEGIN;
ALTER TABLE health_h_summary RENAME TO mine;
TABLE shown;
ROLLBACK;
BEGIN READ ONLY;
SELECT count(problem) FROM shown;
SELECT count(*) AS locks FROM pg_locks WHERE relation IN ('node'::regclass, 'fact'::regclass) AND pid = pg_backend_pid();
ROLLBACK;

CREATE ROLE regress_health;
SET ROLE regress_health;
SELECT count(*) FROM hierroll.health;
SELECT count(*) FROM hierroll.object_health('health.health_h');
RESET ROLE;
DROP ROLE regress_health;

CALL hierroll.drop_hierarchy('health_h');
CALL hierroll.drop_pipeline('health_p');
DROP SCHEMA health CASCADE;
