-- A measure that reads its own hierarchy's tables is current after one refresh.
CREATE SCHEMA own_tables;
SET search_path = own_tables;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
CREATE TABLE fact (node int, amount int);
INSERT INTO fact VALUES (2, 1), (3, 10), (4, 100);
CALL hierroll.create_hierarchy('org', 'node');
CREATE VIEW leaf_fact AS SELECT fact.* FROM fact JOIN org_node ON node_id = node WHERE is_leaf;
CREATE FUNCTION depth_of(int) RETURNS int LANGUAGE plpgsql STABLE AS
    $$ BEGIN RETURN (SELECT depth FROM org_node WHERE node_id = $1); END $$;
CREATE VIEW totals AS SELECT measure_type, total_value FROM org_summary WHERE node_id = 1 ORDER BY 1;

CALL hierroll.add_measure('org', 'at leaves', 'leaf_fact', 'amount', 'node');
CALL hierroll.add_measure('org', 'below 2', 'fact', 'amount', 'node', fact_filter => 'hierroll.is_ancestor(''own_tables.org'', 2, node)');
CALL hierroll.add_measure('org', 'depths', 'org_node', 'depth', 'node_id');
CALL hierroll.add_measure('org', 'pairs', 'org_ancestry', NULL, 'descendant_id', aggregate => 'count', fact_filter => 'distance > 0');
CALL hierroll.add_measure('org', 'weighted', 'fact', 'amount', 'node', weight => 'depth_of(id)');
CALL hierroll.add_measure('org', 'by depth', 'fact', 'amount', '2', link_to => '(SELECT depth FROM org_node WHERE node_id = id)',
                          fact_filter => 'node = 2');
SELECT refreshed();
TABLE totals;

-- Now 1 > 2 > 4 > 3.
UPDATE node SET parent = 4 WHERE id = 3;
SELECT refreshed();
TABLE totals;

-- Tracked, the refresh's own changes to the facts count once.
SELECT format('CALL hierroll.drop_measure(%L, %L)', hierarchy, measure_type)
FROM hierroll.measures WHERE schema_name = 'own_tables' AND measure_type <> 'depths' ORDER BY 1 \gexec
ALTER TABLE fact ADD FOREIGN KEY (node) REFERENCES org_node ON DELETE CASCADE;
ALTER TABLE org_summary ADD FOREIGN KEY (node_id) REFERENCES org_node;
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'coalesce(node, 0), 1');
CALL hierroll.track_changes('org');
SELECT refreshed();
DELETE FROM node WHERE id = 3;
SELECT refreshed();
SELECT refreshed();
TABLE totals;

-- Measures may build on each other's totals, in any order.
CALL hierroll.add_measure('org', 'a: twice b', 'org_summary', '2 * node_value', 'node_id', fact_filter => 'measure_type = ''b: large''');
CALL hierroll.add_measure('org', 'b: large', 'org_summary', NULL, 'node_id', aggregate => 'count',
                          fact_filter => 'measure_type = ''amount'' AND total_value > 100');
SELECT refreshed();
TABLE totals;
UPDATE fact SET amount = 200 WHERE node = 4;
SELECT refreshed();
TABLE totals;

-- One that feeds itself has no value, until the hint is followed.
CALL hierroll.add_measure('org', 'all', 'org_summary', 'node_value', 'node_id');
SELECT refreshed();
CALL hierroll.add_measure('org', 'all', 'org_summary', 'node_value', 'node_id', fact_filter => 'measure_type = ''depths''', replace => true);
SELECT refreshed();
TABLE totals;

-- The same holds from inside a function.
CALL hierroll.drop_measure('org', 'all');
CALL hierroll.drop_measure('org', 'a: twice b');
CALL hierroll.drop_measure('org', 'b: large');
CREATE FUNCTION grand_total() RETURNS numeric LANGUAGE plpgsql STABLE AS
    $$ BEGIN RETURN (SELECT total_value FROM org_summary WHERE node_id = 1 AND measure_type = 'amount'); END $$;
CALL hierroll.add_measure('org', 'rest', 'fact', 'grand_total() - amount', 'node', fact_filter => 'node = 2');
UPDATE fact SET amount = 300 WHERE node = 4;
SELECT refreshed();
TABLE totals;

SET client_min_messages = warning;
DROP VIEW totals, leaf_fact;
ALTER TABLE fact DROP CONSTRAINT fact_node_fkey;
CALL hierroll.drop_hierarchy('org');
DROP SCHEMA own_tables CASCADE;
