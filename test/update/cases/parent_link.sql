-- A table that is its own facts. The release linked each row to its parent, and that link stays.
\if :old
CREATE TABLE emp (id int PRIMARY KEY, boss int REFERENCES emp, pay int);
INSERT INTO emp VALUES (1, NULL, 100), (2, 1, 50), (3, 2, 10);
CALL hierroll.create_hierarchy('org', 'emp');
CALL hierroll.add_measure('org', 'pay', 'emp', 'pay');
CALL hierroll.add_measure('org', 'staff', 'emp', links => 'boss', aggregate => 'count');
CALL hierroll.refresh('org');
\elif :between
CALL test.expect($$SELECT total_value FROM org_summary WHERE measure_type = 'pay' ORDER BY node_id$$, '60 10 0');
\else
CALL hierroll.refresh('org');
CALL test.expect($$SELECT total_value FROM org_summary WHERE measure_type = 'pay' ORDER BY node_id$$, '60 10 0');
CALL test.expect($$SELECT problem ~ '"pay" .* parent column boss' FROM hierroll.health$$, 't');

-- These are the two ways out that the problem names.
CALL hierroll.add_measure('org', 'pay', 'emp', 'pay', replace => true);
CALL hierroll.add_measure('org', 'staff', 'emp', links => 'boss', aggregate => 'count', replace => true);
CALL hierroll.refresh('org');
CALL test.expect('SELECT total_value FROM org_summary ORDER BY measure_type, node_id', '160 60 10 2 1 0');
CALL test.expect('SELECT count(problem) FROM hierroll.health', '0');
\endif
