-- The report views gain their last columns under users' views, and a weighted measure its weights.
SET client_min_messages = error;
\if :old
CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL, 1), (2, 1, 1), (3, 1, -1)) v (id, parent, sign);
CREATE TABLE f AS SELECT * FROM (VALUES (2, 3, 10, 'a'), (3, NULL, 6, 'a')) v (node, other, amount, kind);
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', attributes => '0 AS value_to_parent');
CALL hierroll.add_measure('h', 'signed', 'f', 'amount', 'node', weight => 'sign');
CALL hierroll.add_measure('h', 'largest', 'f', 'amount', 'node', aggregate => 'max');
CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node, other', group_by => 'kind');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');
CREATE VIEW mine AS TABLE h_report;
CREATE VIEW my_nodes AS TABLE h_node;
\elif :between
\else
\if :updated
CALL test.expect('SELECT additive_value FROM h_g_report ORDER BY node_id', '-10 10 16');
CALL test.expect('SELECT count(share_of_parent) FROM mine', '0');
\endif
CALL hierroll.refresh('h');
CALL test.expect($$SELECT value_to_parent, value_to_parent_, additive_value FROM h_report WHERE measure_type = 'signed' ORDER BY node_id$$,
                 '0,4,0 0,10,10 0,-6,-6');
CALL test.expect('SELECT share_of_parent::float8 FROM mine WHERE share_of_parent IS NOT NULL ORDER BY node_id', '2.5 -1.5');
UPDATE n SET sign = 2 WHERE id = 3;
CALL hierroll.refresh('h');
CALL test.expect($$SELECT sum(additive_value), (SELECT count(*) FROM hierroll.verify('h')) FROM h_report$$, '22,0');
UPDATE n SET sign = -1 WHERE id = 3;
\endif
