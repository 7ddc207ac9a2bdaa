-- Policies that were there before the update hold in the views and state tables at once, even
-- where the sources are missing. One that reads its own table's view goes on working.
\if :old
CREATE ROLE clerk;
CREATE ROLE auditor IN ROLE pg_read_all_data;
CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 1)) v (id, parent);
CREATE TABLE f AS SELECT id AS node, 10 AS amount FROM n;
CREATE TABLE leaving AS TABLE n;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO clerk;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
CALL hierroll.add_measure('h', 'mean', 'f', 'amount', 'node', aggregate => 'avg');
CALL hierroll.track_changes('h');
CALL hierroll.create_hierarchy('own', 'n', 'id', 'parent');
CALL hierroll.create_hierarchy('sourceless', 'leaving', 'id', 'parent');
SELECT format('CALL hierroll.refresh(%L)', name) FROM hierroll.hierarchies \gexec
DROP TABLE leaving;
ALTER TABLE h_summary ENABLE ROW LEVEL SECURITY;
ALTER TABLE own_node ENABLE ROW LEVEL SECURITY;
ALTER TABLE sourceless_node ENABLE ROW LEVEL SECURITY;
CREATE POLICY p ON h_summary USING (node_id = 3);
CREATE POLICY p ON own_node USING (node_id IN (SELECT descendant_id FROM own_ancestry WHERE ancestor_id = 2));
CREATE POLICY p ON sourceless_node USING (node_id = 3);
\elif :between
\else
\if :updated
SET ROLE clerk;
CALL test.expect_error('TABLE h_summary_tally', 'permission denied');
CALL test.expect($$SELECT count(*) FROM pg_init_privs WHERE objoid = 'h_summary_tally'::regclass$$, '0');
\endif
SET ROLE auditor;
CALL test.expect('SELECT count(*) FROM h_summary_tally', '0');
SET ROLE clerk;
CALL test.expect('SELECT node_id FROM h_report', '3');
CALL test.expect('SELECT node_id FROM own_node', '2');
CALL test.expect('SELECT descendant_id FROM sourceless_ancestry', '3');
RESET ROLE;
CALL hierroll.refresh('h');
ALTER TABLE h_summary DISABLE ROW LEVEL SECURITY;
REVOKE SELECT ON h_summary FROM clerk;
SET ROLE clerk;
CALL test.expect('SELECT count(*) FROM h_report', '3');
CALL test.expect_error('TABLE h_summary_tally', 'permission denied');
\endif
