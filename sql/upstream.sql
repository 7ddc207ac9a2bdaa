-- Hierarchies that read each other's tables.
CREATE SCHEMA upstream;
SET search_path = upstream;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- Profit is revenue less costs. The group owns all of entity 2, and 60% of entity 3.
CREATE TABLE account (id int PRIMARY KEY, parent int REFERENCES account, sign int);
INSERT INTO account VALUES (1, NULL, 1), (2, 1, 1), (3, 1, -1);
CREATE TABLE entity (id int PRIMARY KEY, parent int REFERENCES entity, owned numeric);
INSERT INTO entity VALUES (1, NULL, 1), (2, 1, 1), (3, 1, 0.6);
CREATE TABLE posting (account int, entity int, amount int);
INSERT INTO posting VALUES (2, 2, 100), (3, 2, 30), (2, 3, 50);
CALL hierroll.create_hierarchy('accounts', 'account');
CALL hierroll.add_measure('accounts', 'actual', 'posting', 'amount', 'account', weight => 'sign', group_by => 'entity');
CALL hierroll.create_hierarchy('entities', 'entity');
CALL hierroll.add_measure('entities', 'profit', 'accounts_actual', 'total_value', 'entity', weight => 'owned', fact_filter => 'node_id = 1');
CREATE VIEW profit AS SELECT total_value FROM entities_summary WHERE node_id = 1 AND measure_type = 'profit';
CREATE VIEW problems AS SELECT name, problem FROM hierroll.health WHERE name IN ('accounts', 'entities', 'last') ORDER BY 1;
CREATE VIEW runs AS SELECT name, count(*) FROM hierroll.runs WHERE schema_name = 'upstream' GROUP BY 1 ORDER BY 1;
CREATE VIEW times AS
SELECT hierarchy, measure_type, CASE WHEN refreshed_at IS NOT NULL THEN dense_rank() OVER (ORDER BY refreshed_at) END AS refreshed
FROM hierroll.measures WHERE schema_name = 'upstream' ORDER BY 1, 2;

-- What reads empty tables does not count as refreshed.
CALL hierroll.refresh('entities', upstream => false);
TABLE times;
TABLE problems;

-- One call does both: 70 + 0.6 * 50.
CALL hierroll.refresh('entities');
TABLE profit;
TABLE times;
TABLE problems;

-- verify finds the change in the first, although the second agrees with what it reads.
INSERT INTO posting VALUES (3, 3, 10);
SELECT relation, problem, node_id FROM hierroll.verify('entities') ORDER BY 3;
CALL hierroll.refresh('entities', upstream => false);
TABLE profit;
TABLE times;

-- A refresh of the first alone leaves the second behind, unless it changes nothing.
CALL hierroll.refresh('accounts');
TABLE problems;
CALL hierroll.track_changes('accounts');
CALL hierroll.track_changes('entities');
SELECT refreshed('entities');
CALL hierroll.refresh('accounts');
TABLE problems;
TABLE profit;
UPDATE posting SET amount = 20 WHERE amount = 10;
SELECT refreshed('entities');
TABLE profit;

-- That holds under one snapshot too, right after a change of definition.
CALL hierroll.add_measure('entities', 'profit', 'accounts_actual', 'total_value', 'entity', weight => 'owned', fact_filter => 'node_id IN (1)',
                          replace => true);
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT refreshed('entities');
SELECT refreshed('entities');
COMMIT;

-- A diamond, with a view and a subquery on the way. Each is refreshed once.
CALL hierroll.create_hierarchy('beside', 'accounts_node', 'node_id', 'parent_id');
CREATE VIEW entity_totals AS SELECT * FROM entities_report;
CALL hierroll.create_hierarchy('last', 'entity');
CALL hierroll.add_measure('last', 'copy', 'entity_totals', 'node_value', 'node_id', fact_filter => 'measure_type LIKE ''pro%''');
CALL hierroll.add_measure('last', 'nodes', 'entity', '(SELECT count(*) FROM beside_node)', fact_filter => 'id = 1');
CALL hierroll.add_measure('last', 'plain', 'posting', 'amount', 'entity');
CREATE TABLE before AS TABLE runs;
INSERT INTO account VALUES (4, 2, 1);
INSERT INTO posting VALUES (4, 2, 1000);
CALL hierroll.refresh('last');
SELECT measure_type, total_value FROM last_summary WHERE node_id = 1 ORDER BY 1;
SELECT name, runs.count - coalesce(before.count, 0) AS runs FROM runs LEFT JOIN before USING (name) ORDER BY 1;

-- One measure needs just what it reads.
CALL hierroll.refresh('last', 'plain');
CALL hierroll.refresh('last', 'nodes');
SELECT name, runs.count - coalesce(before.count, 0) AS runs FROM runs LEFT JOIN before USING (name) ORDER BY 1;
CALL hierroll.refresh('last');

-- A problem upstream is a problem downstream.
ALTER TABLE posting RENAME account TO code;
TABLE problems;
\set SHOW_CONTEXT errors
CALL hierroll.refresh('last');
SELECT * FROM hierroll.verify('last');
\set SHOW_CONTEXT never
ALTER TABLE posting RENAME code TO account;
CALL hierroll.refresh('last', upstream => NULL);

-- A circle is refused when it is defined, or else when it is used.
CALL hierroll.add_measure('accounts', 'back', 'last_summary', 'node_value', 'node_id');
CALL hierroll.create_hierarchy('accounts', 'beside_node', 'node_id', 'parent_id', replace => true);
CREATE VIEW later AS SELECT 1 AS node;
CALL hierroll.add_measure('beside', 'later', 'later', links => 'node', aggregate => 'count');
CREATE OR REPLACE VIEW later AS SELECT node_id AS node FROM last_node;
CALL hierroll.refresh('last');
SELECT * FROM hierroll.verify('beside');
SELECT problem FROM problems WHERE name = 'last';
CALL hierroll.drop_measure('beside', 'later');
DROP VIEW later;

-- What is read cannot be dropped or moved.
CALL hierroll.drop_measure('accounts', 'actual');
CALL hierroll.add_measure('accounts', 'actual', 'posting', 'amount', 'account', replace => true);
CALL hierroll.drop_measure('entities', 'profit');
CALL hierroll.drop_hierarchy('beside');
CALL hierroll.drop_measure('upstream.last', 'nodes');
CALL hierroll.drop_hierarchy('accounts');
CALL hierroll.drop_hierarchy('upstream.beside');

-- Another measure in the same table can, where the reader leaves its rows out.
CALL hierroll.add_measure('entities', 'turnover', 'posting', 'amount', 'entity');
CALL hierroll.add_measure('entities', 'twice', 'entities_summary', '2 * node_value', 'node_id', fact_filter => 'measure_type = ''turnover''');
CALL hierroll.drop_measure('entities', 'turnover');
CALL hierroll.drop_measure('entities', 'twice');
CALL hierroll.add_measure('last', 'all', 'entities_summary', 'node_value', 'node_id');
CALL hierroll.drop_measure('entities', 'turnover');
CALL hierroll.add_measure('last', 'all', 'entities_summary', 'node_value', 'node_id', fact_filter => 'measure_type <> ''turnover''', replace => true);
CALL hierroll.drop_measure('entities', 'turnover');
CALL hierroll.drop_hierarchy('last');

-- Another owner's hierarchy is read as it is, and its age shows.
CREATE ROLE regress_upstream_books;
CREATE ROLE regress_upstream_group;
GRANT ALL ON SCHEMA upstream TO regress_upstream_books, regress_upstream_group;
GRANT SELECT ON ALL TABLES IN SCHEMA upstream TO PUBLIC;
CALL hierroll.track_changes('accounts', false);
CALL hierroll.track_changes('entities', false);
CALL hierroll.set_owner('accounts', 'regress_upstream_books');
CALL hierroll.set_owner('entities', 'regress_upstream_group');
DELETE FROM posting WHERE amount = 1000;
SET ROLE regress_upstream_group;
CALL hierroll.refresh('entities');
TABLE profit;
TABLE times;
SELECT count(*) FROM hierroll.verify('entities');
SET ROLE regress_upstream_books;
CALL hierroll.drop_measure('accounts', 'actual');
CALL hierroll.add_measure('accounts', 'back', 'entities_summary', 'node_value', 'node_id');
RESET ROLE;
CALL hierroll.refresh('entities');
TABLE profit;

-- A renamed table is nobody's any more.
ALTER TABLE accounts_actual RENAME TO kept;
CALL hierroll.add_measure('entities', 'profit', 'kept', 'total_value', 'entity', fact_filter => 'node_id = 1', replace => true);
SELECT refreshed('entities');
CALL hierroll.drop_hierarchy('accounts');

SET client_min_messages = warning;
DROP SCHEMA upstream CASCADE;
DROP ROLE regress_upstream_books, regress_upstream_group;
