-- A hierarchy with several parents gains a column, beside those of the user's that have its name,
-- and tables with many groups gain an index.
SET client_min_messages = error;
\if :old
CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 2), (2, 3), (4, 1)) v (id, parent);
CREATE TABLE f AS SELECT 4 AS node, 1 AS a, 1 AS b, NULL::int AS c, 1 AS d FROM generate_series(1, 100);
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', several_parents => true, attributes => '1 AS total_status');
CALL hierroll.add_measure('h', 'g', 'f', links => 'node', aggregate => 'count', group_by => 'a, b, c, d');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');
ALTER TABLE h_node ADD total_status_ int DEFAULT 2;
CREATE VIEW mine AS TABLE h_g_report;
\elif :between
\else
CALL hierroll.refresh('h');
CALL test.expect('SELECT status, total_status, total_value, share_of_root = 1 FROM mine ORDER BY node_id', 'incomplete,1,100,t ok,1,100,t');
CALL test.expect('SELECT status, total_status, total_status_, total_status__ FROM h_node WHERE node_id = 1', 'ok,1,2,incomplete');
CALL test.expect($$SELECT tablename FROM pg_indexes WHERE indexname LIKE '%null_groups' ORDER BY 1$$, 'h_g h_g_tally');
\endif
