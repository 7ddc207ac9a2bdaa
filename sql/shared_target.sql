-- Measures that share one table.
CREATE SCHEMA shared_target;
SET search_path = shared_target;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE node AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 1)) v (id, parent);
CREATE TABLE actual AS SELECT * FROM (VALUES (2, 2025, 10), (3, 2025, 20), (3, NULL, 1)) v (node, year, amount);
CREATE TABLE budget AS SELECT * FROM (VALUES (2, 2025, 15), (2, 2026, 25)) v (node, year, amount);
CREATE PROCEDURE add(name text, facts regclass, groups text DEFAULT 'year', target text DEFAULT 'yearly', aggregate text DEFAULT 'sum')
LANGUAGE sql AS $$ CALL hierroll.add_measure('org', name, facts, 'amount', 'node', group_by => groups, target => target,
                                             aggregate => aggregate, replace => true) $$;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
CALL add('actual', 'actual');
SELECT refreshed();
CALL add('budget', 'budget');
CALL add('mean', 'actual', aggregate => 'avg');
\set roots 'SELECT measure_type, year, total_value::float8 FROM yearly WHERE node_id = 1 ORDER BY 1, 2'

-- A refresh of one measure leaves the others' rows alone.
UPDATE actual SET amount = 30 WHERE amount = 20;
CALL hierroll.refresh('org', 'budget');
:roots;
SELECT measure_type, problem, count(*) FROM hierroll.verify('org') GROUP BY 1, 2 ORDER BY 1;

-- They share a state table too.
CALL hierroll.track_changes('org');
SELECT refreshed();
DELETE FROM budget WHERE year = 2025;
INSERT INTO actual VALUES (2, 2026, 7);
SELECT refreshed();
:roots;

-- Each report sees one measure.
SELECT node, total_value FROM hierroll.tree('org', 'budget', group_values => '{2026}');
SELECT value FROM hierroll.drill('org', 'actual', 1, '{2026}');
SELECT measure_type, share_of_root::float8 FROM yearly_report WHERE node_id = 2 AND year = 2025 ORDER BY 1;

-- The groups must agree in names, types and order.
CALL add('other', 'budget', 'year AS y');
CALL add('other', 'budget', 'year::bigint AS year');
CALL add('budget', 'budget', 'year, amount');
CALL add('one', 'budget', 'year, amount', 'pairs');
CALL add('other', 'budget', 'amount, year', 'pairs');
CALL hierroll.drop_measure('org', 'one');

-- A table is shared only where that is asked for.
CALL add('Plan', 'budget', target => NULL);
CALL add('plan', 'budget', target => NULL);
CALL add('plan', 'budget', target => 'org_plan');
CALL add('plan', 'budget', target => 'org_summary');

-- Once all the sources have a new type, replacing one measure adapts the table for all.
CALL hierroll.track_changes('org', false);
ALTER TABLE actual ALTER year TYPE bigint;
CALL add('actual', 'actual');
CALL hierroll.drop_hierarchy('org');
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
ALTER TABLE budget ALTER year TYPE bigint;
CALL add('actual', 'actual');
CALL add('budget', 'budget');
SELECT refreshed();
ALTER TABLE actual ALTER year TYPE int;
ALTER TABLE budget ALTER year TYPE int;
CALL add('actual', 'actual');
SELECT measure_type, refreshed_at FROM hierroll.measures WHERE schema_name = 'shared_target' ORDER BY 1;
SELECT refreshed();

-- Measures that are out of order are put right one by one, and the ids may change under all.
ALTER TABLE actual RENAME year TO fiscal;
ALTER TABLE budget RENAME year TO fiscal;
CALL add('actual', 'actual', 'fiscal');
CALL add('actual', 'actual', 'fiscal AS year');
CALL add('budget', 'budget', 'fiscal AS year');
CALL hierroll.create_hierarchy('org', 'node', 'id::bigint', 'parent', replace => true);
CALL hierroll.track_changes('org');
SELECT refreshed();
:roots;

-- A measure that moves takes just its rows, and the last takes the table.
ALTER TABLE yearly ADD note text;
UPDATE yearly SET note = 'agreed' WHERE measure_type = 'budget';
CALL add('budget', 'budget', 'fiscal AS year', 'elsewhere');
CALL add('actual', 'actual', 'fiscal AS year', 'elsewhere');
:roots;
SELECT refreshed();
SELECT DISTINCT measure_type FROM yearly_tally;
CALL hierroll.drop_measure('org', 'budget');
SELECT to_regclass('yearly'), to_regclass('yearly_report'), to_regclass('yearly_tally');

-- Where the definitions are lost, each measure finds its rows again.
CALL add('budget', 'budget', 'fiscal AS year', 'elsewhere');
CALL hierroll.track_changes('org', false);
SELECT refreshed();
DELETE FROM hierroll.stored_object WHERE schema_name = 'shared_target';
CALL hierroll.create_hierarchy('org', 'node', 'id::bigint', 'parent');
CALL add('budget', 'budget', 'fiscal AS year', 'elsewhere');
CALL add('actual', 'actual', 'fiscal AS year', 'elsewhere');
SELECT count(*) FROM hierroll.verify('org');
CALL hierroll.drop_measure('org', 'actual');
SELECT DISTINCT measure_type FROM elsewhere;
CALL hierroll.drop_hierarchy('org');
SELECT relname FROM pg_class WHERE relnamespace = 'shared_target'::regnamespace ORDER BY 1;

SET client_min_messages = warning;
DROP SCHEMA shared_target CASCADE;
