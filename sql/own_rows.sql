-- When the facts are the nodes and links is left out, each row is linked to its own node.
CREATE SCHEMA own_rows;
SET search_path = own_rows;
\pset format unaligned
\pset tuples_only on

CREATE TABLE emp (id int PRIMARY KEY, boss int REFERENCES emp, pay int, team text, active boolean DEFAULT true);
INSERT INTO emp VALUES (1, NULL, 100, 'a'), (2, 1, 50, 'a'), (3, 2, 10, 'b');
-- Each of these gives 160, 60, 10.
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay');
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay', link_to => 'team');
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay', id => 'node.id * 2', parent => 'boss * 2');
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay', id => '(id, active)', parent => '(boss, active)');
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay', path_to_root => $$left('a/b/c', 2 * id - 1)$$);
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay', edges => 'emp', edge_child => 'id', edge_parent => 'boss');
-- A link that is given holds: 60, 10, 0.
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('emp', 'emp', 'pay', 'boss');

-- Only the rows that pass node_filter count: 2 earns 50, not 90. The filter keeps its own alias.
CREATE VIEW history(id, boss, pay, year) AS VALUES (1, NULL, 100, 2025), (2, 1, 40, 2024), (2, 1, 50, 2025);
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('history', 'history', 'pay', id => 'id', parent => 'boss',
    node_filter => 'node.year = (SELECT max(fact.year) FROM history fact WHERE fact.id = node.id)');
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('history', 'history', 'pay', id => 'id', parent => 'boss',
    node_filter => 'year = 2025', fact_filter => 'fact.pay < 100 OR year = 2024');
-- Without one, each row is a fact.
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('history', 'history', 'pay', id => 'id', parent => 'boss');

-- A partition's rows are its table's, whatever the order of its columns.
CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff, pay int) PARTITION BY RANGE (id);
CREATE TABLE senior PARTITION OF staff FOR VALUES FROM (1) TO (2);
CREATE TABLE junior (pay int, boss int, id int NOT NULL);
ALTER TABLE staff ATTACH PARTITION junior DEFAULT;
INSERT INTO staff SELECT id, boss, pay FROM emp;
SELECT array_agg(total_value ORDER BY node_id) FROM hierroll.rollup('staff', 'junior', 'pay');
SELECT FROM hierroll.rollup('senior', 'staff', 'pay', parent => 'boss');
-- A view has no keys to infer a link from.
CREATE VIEW paid AS TABLE emp;
SELECT FROM hierroll.rollup('emp', 'paid', 'pay');

-- A stored measure keeps the rule, in an incremental refresh and under a new filter.
SET client_min_messages = warning;
INSERT INTO emp VALUES (4, 3, 1000, 'b', false);
CALL hierroll.create_hierarchy('org', 'emp', node_filter => 'node.active');
CALL hierroll.add_measure('org', 'pay', 'emp', 'pay');
CALL hierroll.add_measure('org', 'mean', 'emp', 'pay', aggregate => 'avg');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
CREATE VIEW stored AS SELECT measure_type, array_agg(round(total_value) ORDER BY node_id) FROM org_summary GROUP BY 1 ORDER BY 1;
TABLE stored;
UPDATE emp SET pay = pay + 3 WHERE id IN (3, 4);
CALL hierroll.refresh('org');
TABLE stored;
SELECT mode FROM hierroll.runs WHERE name = 'org' ORDER BY started_at;
SELECT sum(value) FROM hierroll.drill('org', 'pay', 2);
CALL hierroll.create_hierarchy('org', 'emp', replace => true);
CALL hierroll.refresh('org');
TABLE stored;

DROP VIEW stored;
CALL hierroll.drop_hierarchy('org');
DROP SCHEMA own_rows CASCADE;
