-- The report views say which totals lack what lies on or below a loop. Users' names win over ours.
CREATE SCHEMA stored_incomplete;
SET search_path = stored_incomplete;
SET client_min_messages = error;
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- 3 and 4 are a loop below 2, and 5 is beside it.
CREATE TABLE n AS SELECT *, 'mine' AS note FROM (VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (3, 4), (5, 1)) v (id, parent);
CREATE TABLE f AS SELECT DISTINCT id AS node, 'x' AS kind FROM n;
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent', levels => 0, several_parents => true);
CALL hierroll.add_measure('org', 'm', 'f', links => 'node', aggregate => 'count');
CALL hierroll.add_measure('org', 'g', 'f', links => 'node', aggregate => 'count', group_by => 'kind AS status');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
INSERT INTO f VALUES (2, 'x');
SELECT split_part(refreshed(), ':', 1);
SELECT node_id, n.status AS node, r.status AS report, g.node_status AS grouped, r.total_value
FROM org_node n JOIN org_report r USING (node_id) JOIN org_g_report g USING (node_id) ORDER BY 1;

-- An attribute takes the name of our column, and a user's view goes on reading ours.
CREATE VIEW mine AS SELECT node_id, total_status FROM org_node;
ALTER TABLE org_node ADD total_status_ text DEFAULT 'added';
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent', levels => 0, several_parents => true,
                               attributes => 'note AS total_status', replace => true);
CALL hierroll.refresh('org');
SELECT n.total_status, total_status_, total_status__, mine.total_status AS in_view, r.status, r.total_status AS in_report
FROM org_node n JOIN mine USING (node_id) JOIN org_report r USING (node_id) WHERE node_id = 1;
DROP VIEW mine;

-- Once the loop is cut, all is well.
DELETE FROM n WHERE (id, parent) = (3, 4);
SELECT split_part(refreshed(), ':', 1);
SELECT DISTINCT status FROM org_report;

-- A tree has no such column. It comes back under a name that is free.
CREATE VIEW last_columns AS
SELECT attname FROM pg_attribute WHERE attrelid = 'org_node'::text::regclass AND attname LIKE 'total%' ORDER BY attnum;
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent', levels => 0, replace => true);
TABLE last_columns;
ALTER TABLE org_node RENAME total_status_ TO total_status;
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent', levels => 0, several_parents => true, replace => true);
TABLE last_columns;
SELECT split_part(refreshed(), ':', 1);
SELECT DISTINCT total_status FROM org_node;

-- The same definition again changes nothing. Without its record, our column is known by its comment.
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent', levels => 0, several_parents => true, replace => true);
SELECT refreshed_at IS NOT NULL AS is_current FROM hierroll.hierarchies WHERE name = 'org';
DELETE FROM hierroll.created_column WHERE relation_name = 'org_node' AND stands_for IS NOT NULL;
CALL hierroll.create_hierarchy('org', 'n', 'id', 'parent', levels => 0, several_parents => true, replace => true);
TABLE last_columns;

CALL hierroll.drop_hierarchy('org');
DROP SCHEMA stored_incomplete CASCADE;
