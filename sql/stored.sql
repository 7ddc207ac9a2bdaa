-- Defining, replacing and dropping stored hierarchies.
CREATE SCHEMA stored;
SET search_path = stored;
\set SHOW_CONTEXT never
\set ECHO none
\i examples/dreamhouse.sql
\set ECHO all
CREATE VIEW columns AS
SELECT relname, string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum) AS columns
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE relnamespace = 'stored'::regnamespace AND relkind IN ('r', 'v') AND attnum > 0 AND NOT attisdropped
GROUP BY 1 ORDER BY 1;
\pset format unaligned

-- The worked example in the header of examples/dreamhouse.sql.
CALL hierroll.create_hierarchy('dream', 'hierarchy_node', path_to_root => 'path_to_root', label => 'name', levels => 2);
CALL hierroll.add_measure('dream', 'revenue', 'opportunity', 'amount', 'account_id, contact_id', 'reference_id', unit => 'USD');
SELECT name, nodes, id, path_to_root, refreshed_at FROM hierroll.hierarchies;
CALL hierroll.refresh('dream');
SELECT * FROM dream_summary ORDER BY 1;
SELECT hierarchy, measure_type, facts, aggregate, unit, refreshed_at IS NOT NULL AS fresh FROM hierroll.measures;
SELECT name, kind, mode, rows_written, nodes, facts, duration > '0' AS timed FROM hierroll.runs;
SELECT * FROM columns WHERE relname LIKE 'dream%';

-- Inferred keys are stored.
CREATE TABLE pay (role_id int REFERENCES role, amount int, paid date, status text);
INSERT INTO pay VALUES (1, 5, '2025-01-10', 'due'), (3, 7, '2025-02-10', NULL);
CALL hierroll.create_hierarchy('org', 'role', levels => 1, attributes => 'name, length(name) AS size');
CALL hierroll.add_measure('org', 'pay', 'pay', 'amount');
SELECT h.id, h.parent, m.links, m.link_to FROM hierroll.hierarchies h JOIN hierroll.measures m ON m.hierarchy = h.name
WHERE name = 'org';

-- Bad arguments are refused at once, and leave nothing behind.
CALL hierroll.create_hierarchy('org', 'role');
CALL hierroll.create_hierarchy(NULL, 'role');
CALL hierroll.create_hierarchy('two words', 'role');
CALL hierroll.create_hierarchy(repeat('n', 55), 'role');
CALL hierroll.create_hierarchy(repeat('n', 70), 'role');
CALL hierroll.create_hierarchy('nowhere.bad', 'role');
CALL hierroll.create_hierarchy('bad', 'role', levels => -1);
CALL hierroll.create_hierarchy('bad', 'role', attributes => 'name AS label');
CALL hierroll.create_hierarchy('bad', 'role', attributes => 'id + 1');
CALL hierroll.create_hierarchy('bad', 'role', 'ARRAY[id]', 'ARRAY[parent_id]');
CREATE TEMP TABLE fleeting (id int, parent int);
CALL hierroll.create_hierarchy('bad', 'fleeting', 'id', 'parent');
CALL hierroll.create_hierarchy('pg_temp.bad', 'role');
CALL hierroll.add_measure('bad', 'pay', 'pay', 'amount');
CALL hierroll.add_measure('org', 'pay', 'pay', 'amount');
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount', target => 'elsewhere');
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount', group_by => 'paid AS node_id');
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount', group_by => 'paid AS share_of_root');
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount', group_by => 'paid', target => 'org_node');
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount', group_by => 'paid', target => 'org');
\set VERBOSITY sqlstate
CALL hierroll.create_hierarchy('bad', 'role', label => 'nmae');
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount; SELECT 1');
\set VERBOSITY default

-- A table that the hierarchy did not make is never taken over.
CREATE TABLE mine_summary AS SELECT 'precious' AS note;
CALL hierroll.create_hierarchy('mine', 'role', replace => true);
CALL hierroll.add_measure('org', 'bad', 'pay', 'amount', group_by => 'paid', target => 'mine_summary', replace => true);
TABLE mine_summary;
SELECT hierarchy, measure_type FROM hierroll.measures ORDER BY 1, 2;

-- A measure with groups has a table and a view of its own. NULL is a group.
CALL hierroll.add_measure('org', 'Pay by status', 'pay', 'amount', group_by => 'status');
CALL hierroll.refresh('org');
SELECT * FROM columns WHERE relname LIKE 'org_pay%';
SELECT pg_get_constraintdef(c.oid), relreplident FROM pg_constraint c JOIN pg_class r ON r.oid = conrelid
WHERE relname = 'org_pay_by_status' AND contype = 'u';
SELECT node_id, status, total_value, share_of_root::float8 FROM org_pay_by_status_report WHERE depth = 2 ORDER BY 1;

-- In a report, node columns make way for values and groups of the same name.
BEGIN;
CALL hierroll.create_hierarchy('clash', 'role', levels => 0, attributes => 'id, name AS total_value');
CALL hierroll.add_measure('clash', 'm', 'pay', 'amount', group_by => 'role_id AS id');
SELECT substring(columns FROM 'label_path.*') FROM columns WHERE relname = 'clash_m_report';
ROLLBACK;

-- Replacing keeps the measures, rows, grants, options, added columns and views on top.
CREATE ROLE regress_reader;
GRANT SELECT ON org_node, org_report TO regress_reader;
GRANT SELECT (node_id, size) ON org_pay_by_status_report TO regress_reader;
ALTER VIEW org_report SET (security_invoker = true);
ALTER TABLE org_node ADD COLUMN note text;
UPDATE org_node SET note = 'kept' WHERE node_id = 30;
CREATE VIEW board AS SELECT label, level_1, total_value FROM org_report WHERE depth = 0;
CALL hierroll.create_hierarchy('org', 'role', label => 'name', levels => 2, attributes => 'name', replace => true);
SELECT measure_type, refreshed_at IS NOT NULL AS fresh FROM hierroll.measures WHERE hierarchy = 'org' ORDER BY 1;
TABLE board;
CALL hierroll.refresh('org');
TABLE board;
SELECT * FROM org_node WHERE node_id = 30;
SELECT relname, has_table_privilege('regress_reader', oid, 'SELECT') AS whole,
       has_column_privilege('regress_reader', oid, 'node_id', 'SELECT') AS node_id, reloptions
FROM pg_class WHERE relname IN ('org_node', 'org_summary', 'org_report', 'org_pay_by_status_report') ORDER BY 1;
-- The view that has another on it keeps the lost column, as NULL; the other is made anew.
SELECT relname, columns LIKE '%size%' AS has_size FROM columns WHERE relname LIKE 'org%report';

-- What a user's view needs cannot be taken away.
CALL hierroll.create_hierarchy('org', 'role', levels => 0, replace => true);
CALL hierroll.create_hierarchy('org', 'role', 'id::text', 'parent_id::text', replace => true);
CALL hierroll.drop_hierarchy('org');
DROP VIEW board;

-- A new type of id reaches every table, and each measure is then mended in turn.
UPDATE org_node SET note = NULL;
CALL hierroll.create_hierarchy('org', 'role', '''r'' || id', '''r'' || parent_id', levels => 0, replace => true);
CALL hierroll.add_measure('org', 'pay', 'pay', 'amount', '''r'' || role_id', replace => true);
CALL hierroll.add_measure('org', 'Pay by status', 'pay', 'amount', '''r'' || role_id',
                          group_by => 'extract(month FROM paid)::int AS month', replace => true);
CALL hierroll.refresh('org');
SELECT node_id, total_value FROM org_report WHERE depth = 0;
SELECT * FROM org_pay_by_status WHERE node_id = 'r30' ORDER BY month;
SELECT has_table_privilege('regress_reader', 'org_report', 'SELECT');

-- New groups take a new key, and leave the user's constraints.
ALTER TABLE org_pay_by_status ADD CONSTRAINT mine UNIQUE (node_id, month);
CALL hierroll.add_measure('org', 'Pay by status', 'pay', 'amount', '''r'' || role_id',
                          group_by => 'extract(month FROM paid)::int AS month, status', replace => true);
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'org_pay_by_status'::regclass AND contype = 'u' ORDER BY 1;

-- A measure moves between the summary and a table of its own.
CALL hierroll.add_measure('org', 'pay', 'pay', 'amount', '''r'' || role_id', group_by => 'paid', target => '"Daily pay"', replace => true);
CALL hierroll.add_measure('org', 'Pay by status', 'pay', 'amount', '''r'' || role_id', replace => true);
SELECT count(*) FROM org_summary;
SELECT relname FROM columns WHERE relname ~ '^(org|Daily)';
CALL hierroll.refresh('org');
CALL hierroll.drop_measure('org', 'cost');
CALL hierroll.drop_measure('org', 'cost', if_exists => true);
CALL hierroll.drop_measure('gone', 'cost', if_exists => true);
CALL hierroll.drop_measure('org', 'pay');
CALL hierroll.drop_measure('org', 'Pay by status');
SELECT count(*), to_regclass('"Daily pay"') FROM org_summary;

-- A name is looked for on the search_path first, and elsewhere if it is the only one.
CREATE SCHEMA stored_other;
CALL hierroll.create_hierarchy('stored_other.org', 'role');
SET search_path = '';
CALL hierroll.refresh('dream');
CALL hierroll.refresh('org');
CALL hierroll.create_hierarchy('bad', 'stored.role');
CALL hierroll.drop_hierarchy('dream', if_exists => true);
SET search_path = stored_other, stored;
CALL hierroll.drop_hierarchy('org');
SELECT name, schema_name FROM hierroll.hierarchies ORDER BY 1;

-- It runs under the settings that it was made under, and leaves the caller's as they were.
SET search_path = stored;
SET TimeZone = 'Asia/Tokyo';
SET DateStyle = 'ISO, DMY';
CREATE FUNCTION doubled(int) RETURNS int IMMUTABLE RETURN 2 * $1;
CALL hierroll.create_hierarchy('zoned', 'role', label => '''2025-01-01 00:00Z''::timestamptz');
SET TimeZone = 'UTC';
SET DateStyle = 'SQL, MDY';
CALL hierroll.add_measure('zoned', 'late', 'pay', 'doubled(amount)', fact_filter => 'paid BETWEEN ''01/02/2025'' AND ''11/02/2025''');
SET search_path = '';
CALL hierroll.refresh('zoned');
SELECT label, total_value, current_setting('TimeZone') AS zone FROM stored.zoned_report WHERE depth = 0;
SET search_path = stored;

-- The log keeps the last 1,000 runs.
CALL hierroll.create_hierarchy('often', 'role', levels => 0);
DO $$ BEGIN FOR i IN 1..1003 LOOP CALL hierroll.refresh('often'); COMMIT; END LOOP; END $$;
SELECT count(*), min(run), max(run) FROM hierroll.runs WHERE name = 'often';

BEGIN READ ONLY;
CALL hierroll.drop_hierarchy('often');
ROLLBACK;

CALL hierroll.drop_hierarchy('often');
CALL hierroll.drop_hierarchy('zoned');
CALL hierroll.drop_hierarchy('org');
CALL hierroll.drop_hierarchy('dream');
CALL hierroll.drop_hierarchy('dream');
SELECT relname FROM columns;
SELECT count(*) FROM hierroll.runs;
SET client_min_messages = warning;
DROP SCHEMA stored, stored_other CASCADE;
DROP ROLE regress_reader;
