-- A measure over the nodes' own table keeps the link that it stored, and a new one links each row to its node.
\if :old
CREATE TABLE emp (id int PRIMARY KEY, boss int REFERENCES emp, pay int);
INSERT INTO emp VALUES (1, NULL, 100), (2, 1, 50), (3, 2, 10);
CALL hierroll.create_hierarchy('org', 'emp');
CALL hierroll.add_measure('org', 'old', 'emp', 'pay');
\endif
\if :between
\else
CALL hierroll.refresh('org');
\endif
CALL test.expect($$SELECT total_value FROM org_summary WHERE measure_type = 'old' ORDER BY node_id$$, '60 10 0');

SELECT :'updated'::boolean OR :'restored'::boolean AS is_current \gset
\if :is_current
CALL hierroll.add_measure('org', 'new', 'emp', 'pay', replace => true);
CALL hierroll.refresh('org');
CALL test.expect($$SELECT total_value FROM org_summary WHERE measure_type = 'new' ORDER BY node_id$$, '160 60 10');
\endif
