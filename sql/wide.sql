-- The views with a column for each measure.
CREATE SCHEMA wide;
SET search_path = wide;
\set SHOW_CONTEXT never
\pset null -

CREATE TABLE node AS SELECT * FROM (VALUES (1, NULL, 'All'), (2, 1, 'East'), (3, 1, 'West')) v (id, parent, name);
CREATE TABLE actual AS SELECT * FROM (VALUES (2, 2025, 10), (3, 2025, 20), (3, NULL, 1)) v (node, year, amount);
CREATE TABLE budget AS SELECT * FROM (VALUES (2, 2025, 15), (2, 2026, 25)) v (node, year, amount);
CREATE PROCEDURE add(name text, facts regclass DEFAULT 'actual', aggregate text DEFAULT 'sum', groups text DEFAULT NULL,
                     target text DEFAULT NULL, value text DEFAULT 'amount')
LANGUAGE sql AS $$ CALL hierroll.add_measure('org', name, facts, value, 'node', group_by => groups, target => target,
                                             aggregate => aggregate, replace => true) $$;
CREATE FUNCTION last_columns(regclass) RETURNS text
RETURN (SELECT string_agg(attname, '|' ORDER BY attnum) FROM pg_attribute WHERE attrelid = $1 AND attnum > 9);
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', 'name', levels => 0);
CALL add('actual');
CALL add('budget', 'budget');
CALL add('top', 'budget', 'max');

-- A measure is NULL until its first refresh.
CALL hierroll.refresh('org', 'actual');
SELECT label, actual, budget, top FROM org_wide ORDER BY node_id;
CALL hierroll.refresh('org');
SELECT * FROM org_wide ORDER BY node_id;

-- A node that came with another measure's refresh has no row.
INSERT INTO node VALUES (4, 1, 'North');
CALL hierroll.refresh('org', 'actual');
SELECT label, actual, budget, top FROM org_wide WHERE node_id = 4;
DELETE FROM node WHERE id = 4;

-- With groups, there is a row where any measure has one. A measure without any facts is 0 too.
CALL add('sold', groups => 'year', target => 'yearly');
CALL hierroll.refresh('org');
CALL add('planned', 'budget', groups => 'year', target => 'yearly');
CALL add('mean', 'budget', 'avg', 'year', 'yearly');
CREATE TABLE nothing (LIKE actual);
CALL add('none', 'nothing', 'count', 'year', 'yearly');
\set yearly 'SELECT label, year, sold, planned, mean::float8, "none" FROM yearly_wide ORDER BY node_id, year'
:yearly;
CALL hierroll.refresh('org');
:yearly;
CALL add('none', 'nothing', 'count_distinct', 'year', 'yearly');
SELECT DISTINCT "none" FROM yearly_wide;
CALL add('none', 'nothing', 'min', 'year', 'yearly');
CALL hierroll.refresh('org');
SELECT DISTINCT "none" FROM yearly_wide;

-- A 0 that stands for no row has the decimals of its column, also after they change.
CREATE TABLE cash AS SELECT 2 AS node, 2024 AS year, 1.25 AS amount;
CALL add('paid', 'cash');
CALL add('paid by year', 'cash', groups => 'year', target => 'cents');
CALL hierroll.refresh('org');
CALL add('payments', 'cash', 'count', 'year + 1 AS year', 'cents');
CALL hierroll.refresh('org', 'payments');
\set cents 'SELECT year, "paid by year", payments FROM cents_wide WHERE node_id = 1 ORDER BY year'
:cents;
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
INSERT INTO cash VALUES (2, 2024, 0.125);
CALL hierroll.refresh('org');
INSERT INTO cash VALUES (2, 2024, 1);
CALL hierroll.refresh('org');
:cents;
CALL hierroll.track_changes('org', false);
INSERT INTO node VALUES (4, 1, 'North');
CALL hierroll.refresh('org', 'actual');
SELECT paid FROM org_wide WHERE node_id = 4;
DELETE FROM node WHERE id = 4;
CALL hierroll.drop_measure('org', 'paid');
CALL hierroll.drop_measure('org', 'paid by year');
CALL hierroll.drop_measure('org', 'payments');

-- A dropped measure's column stays while there is a view on ours, and comes back to life with it.
CREATE VIEW variance AS SELECT year, sold - planned AS variance FROM yearly_wide WHERE node_id = 1 ORDER BY 1;
CALL hierroll.drop_measure('org', 'planned');
CALL hierroll.drop_measure('org', 'mean');
CALL hierroll.drop_measure('org', 'none');
TABLE variance;
SELECT last_columns('yearly_wide'), to_regclass('yearly_measures');
CALL add('planned', 'budget', groups => 'year', target => 'yearly');
CALL hierroll.refresh('org');
TABLE variance;
CALL hierroll.drop_measure('org', 'planned');
CALL hierroll.drop_measure('org', 'sold');
DROP VIEW variance;
CALL add('planned', 'budget', groups => 'year', target => 'yearly');
SELECT last_columns('yearly_wide');

-- Another hierarchy that reads one column keeps just that measure from being dropped.
CALL hierroll.create_hierarchy('next', 'node', 'id', 'parent');
CALL hierroll.add_measure('next', 'm', 'org_wide', 'budget', 'node_id', fact_filter => 'is_leaf');
CALL hierroll.drop_measure('org', 'budget');
CALL hierroll.drop_measure('org', 'top');
CALL hierroll.drop_hierarchy('next');

-- Times keep their type, to the last digit, in any time zone.
CREATE TABLE event (node int, at timestamp);
INSERT INTO event VALUES (2, '0044-03-15 12:00:00.000001 BC'), (2, '9999-12-31 23:59:59.999999'), (3, '1969-12-31 23:59:59.5'), (3, 'infinity');
CALL add('first', 'event', 'min', value => 'at');
CALL add('last', 'event', 'max', value => 'at');
CALL add('day', 'event', 'max', value => 'at::date');
CALL add('instant', 'event', 'min', value => 'at AT TIME ZONE ''UTC''');
CALL add('events', 'event', 'count', value => 'at');
CALL hierroll.refresh('org');
SET TimeZone = 'Etc/GMT-5';
SET DateStyle = ISO;
SELECT label, first, last, day, instant, events FROM org_wide WHERE is_leaf ORDER BY node_id;
RESET TimeZone;
RESET DateStyle;
ALTER TABLE event ALTER at TYPE timestamptz;
CALL hierroll.refresh('org');
CALL add('first', 'event', 'min', value => 'at');
SELECT DISTINCT pg_typeof(first) FROM org_wide;
CALL hierroll.drop_hierarchy('org');

-- Any name makes a column. A measure's gives way to the others, and then keeps its name.
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', levels => 0, attributes => 'name');
CALL add('name');
CALL add('name_', 'budget');
CALL add('depth');
CALL add('It''s "50%" \n');
CALL add('');
CALL add('sort_order');
CALL add('size', 'budget');
SELECT last_columns('org_wide');
CREATE VIEW mine AS SELECT size FROM org_wide WHERE node_id = 1;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', levels => 0, attributes => 'name, id AS size', order_by => 'name', replace => true);
CALL hierroll.refresh('org');
SELECT last_columns('org_wide');
SELECT name, name_, name__, depth, depth_, size, size_, (TABLE mine) FROM org_wide WHERE node_id = 1;
DO $$ BEGIN FOR i IN 1..20 LOOP CALL add(repeat('é', 40) || i, value => i::text); END LOOP; END $$;
CALL hierroll.refresh('org');
SELECT count(*), sum(value::int) FROM org_wide w, jsonb_each_text(to_jsonb(w)) WHERE node_id = 2 AND key LIKE 'é%';
CALL add('year', groups => 'year, amount AS status, 1 AS sort_order, 2 AS total_1', target => 'odd');
CALL add('other', groups => 'year, amount AS status, 1 AS sort_order, 2 AS total_1', target => 'odd');
SELECT last_columns('odd_wide');
DROP VIEW mine;
CALL hierroll.drop_hierarchy('org');

-- A user's relation keeps its name, also if it comes later.
CREATE TABLE org_wide AS SELECT 'mine' AS whose;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', levels => 0);
CALL add('actual');
CREATE VIEW views AS SELECT relname, relkind FROM pg_class WHERE relnamespace = 'wide'::regnamespace AND relname ~ 'wide' AND relkind <> 'i' ORDER BY 1;
TABLE views;
CALL add('wide_', groups => 'year');
DROP VIEW org_wide__wide;
CREATE VIEW org_wide__wide AS SELECT 'mine too' AS whose;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', levels => 0, replace => true);
CALL hierroll.refresh('org');
TABLE views;
SELECT actual FROM org_wide__ WHERE node_id = 1;

-- Where the definitions are lost, the views are found again, with the users' views on them.
CALL add('planned', 'budget', groups => 'year', target => 'org_wide_');
CALL add('depth');
CALL hierroll.refresh('org');
CREATE VIEW mine AS SELECT depth_, planned FROM org_wide__ JOIN org_wide__wide_ USING (node_id) WHERE node_id = 1 ORDER BY year;
DELETE FROM hierroll.stored_object WHERE schema_name = 'wide';
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', levels => 0);
CALL add('actual');
CALL add('wide_', groups => 'year');
CALL add('depth');
CALL add('planned', 'budget', groups => 'year', target => 'org_wide_');
CALL hierroll.refresh('org');
TABLE mine;
SELECT last_columns('org_wide__'), last_columns('org_wide__wide_');
DROP VIEW mine;
CALL hierroll.drop_hierarchy('org');
TABLE views;
DROP TABLE org_wide;

-- A new view gets the report view's privileges, follows policies, and changes hands.
CREATE ROLE regress_wide_owner;
CREATE ROLE regress_wide_reader;
GRANT USAGE ON SCHEMA wide TO PUBLIC;
GRANT SELECT ON node, actual, budget TO PUBLIC;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', 'name');
CALL add('actual');
CALL add('sold', groups => 'year', target => 'yearly');
DROP VIEW org_wide;
GRANT SELECT ON org_node, org_summary, org_report, yearly, yearly_wide TO regress_wide_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA wide GRANT SELECT ON TABLES TO PUBLIC;
CALL add('budget', 'budget');
ALTER DEFAULT PRIVILEGES IN SCHEMA wide REVOKE SELECT ON TABLES FROM PUBLIC;
SELECT has_table_privilege('regress_wide_reader', 'org_wide', 'SELECT') AS reader, has_table_privilege('public', 'org_wide', 'SELECT') AS others;
CALL hierroll.set_owner('org', 'regress_wide_owner');
CALL add('top', aggregate => 'max');
SET ROLE regress_wide_owner;
CALL hierroll.drop_measure('org', 'top');
RESET ROLE;
SELECT last_columns('org_wide') ~ 'top' AS has_top, has_schema_privilege('regress_wide_owner', 'wide', 'CREATE') AS may_create;
ALTER TABLE org_summary ENABLE ROW LEVEL SECURITY;
ALTER TABLE yearly ENABLE ROW LEVEL SECURITY;
CREATE POLICY east ON org_summary USING (node_id = 2);
CREATE POLICY east ON yearly USING (node_id = 2);
CALL add('planned', 'budget', groups => 'year', target => 'yearly');
CALL hierroll.refresh('org');
SET ROLE regress_wide_reader;
SELECT label, actual, budget FROM org_wide ORDER BY node_id;
SELECT label, year, sold, planned FROM yearly_wide ORDER BY node_id, year;
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA wide CASCADE;
DROP ROLE regress_wide_owner, regress_wide_reader;
