-- A measure of the release gets the default rule, and its unplaced facts are counted and listed.
\if :old
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
INSERT INTO node VALUES (1, NULL);
CREATE TABLE fact (node int, amount int);
INSERT INTO fact VALUES (1, 5), (9, 7);
CALL hierroll.create_hierarchy('org', 'node');
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
\elif :between
\else
SET client_min_messages = error;
CALL hierroll.refresh('org');
CALL test.expect($$SELECT unplaced_facts, broken_nodes FROM hierroll.runs ORDER BY run DESC LIMIT 1$$, '1,0');
CALL test.expect($$SELECT value FROM hierroll.unplaced('org', 'amount')$$, '7');
\endif
