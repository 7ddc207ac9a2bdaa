-- A hierarchy gains its wide views, with the rights of its report views, and clear of a user's name.
SET client_min_messages = error;
\if :old
CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
CREATE TABLE f AS SELECT 2 AS node, 7 AS amount, 2025 AS year;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
CALL hierroll.add_measure('h', 'depth', 'f', 'amount', 'node');
CALL hierroll.add_measure('h', 'wide', 'f', 'amount', 'node', group_by => 'year');
CALL hierroll.refresh('h');
CREATE VIEW h_wide_wide AS SELECT 'mine' AS whose;
GRANT SELECT ON h_report TO PUBLIC;
\elif :between
\else
CALL hierroll.refresh('h');
CALL test.expect('SELECT node_id, depth, depth_ FROM h_wide_ ORDER BY 1', '1,0,7 2,1,7');
CALL test.expect('SELECT node_id, year, wide FROM h_wide_wide_ ORDER BY 1', '1,2025,7 2,2025,7');
CALL test.expect('TABLE h_wide_wide', 'mine');
CALL test.expect($$SELECT has_table_privilege('public', 'h_wide_', 'SELECT'), has_table_privilege('public', 'h_wide_wide_', 'SELECT')$$, 't,f');
CALL hierroll.add_measure('h', 'plan', 'f', '2 * amount', 'node', group_by => 'year', target => 'h_wide');
CALL hierroll.refresh('h');
CALL test.expect('SELECT plan - wide FROM h_wide_wide_', '7 7');
\endif
