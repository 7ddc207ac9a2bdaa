-- An owner that may refresh but not create. It also has a column by the name of a new one of ours.
\if :old
CREATE ROLE service;
GRANT CREATE ON SCHEMA public TO service;
SET ROLE service;
CREATE TABLE node AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 2), (3, 4), (4, 3), (4, 1)) v (id, parent);
CREATE TABLE fact AS SELECT 2 AS node, 5 AS amount, 1 AS a, 2 AS b, NULL::int AS c, 4 AS d;
CALL hierroll.create_hierarchy('h', 'node', 'id', 'parent', several_parents => true);
CALL hierroll.add_measure('h', 'sum', 'fact', 'amount', 'node');
CALL hierroll.add_measure('h', 'groups', 'fact', 'amount', 'node', group_by => 'a, b, c, d');
CALL hierroll.track_changes('h');
SET client_min_messages = error;
CALL hierroll.refresh('h');
ALTER TABLE h_node ADD total_status text DEFAULT 'mine';
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM service;
\elif :between
\else
SET ROLE service;
SET client_min_messages = error;
CALL hierroll.refresh('h');
CALL test.expect('SELECT status, total_value FROM h_report WHERE node_id = 1', 'incomplete,5');
CALL test.expect('SELECT DISTINCT total_status FROM h_node', 'mine');
CALL test.expect($$SELECT format, has_schema_privilege('public', 'CREATE') FROM hierroll.stored_hierarchy$$, '2,f');
\endif
