-- An incremental refresh and drill count repeated edges as a full refresh does.
CREATE SCHEMA stored_routes;
SET search_path = stored_routes;
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

-- A bike has two lines of 1 wheel, and a wheel lines of 4, 4 and 2 screws: 20 screws.
CREATE TABLE part (id text PRIMARY KEY, cost int);
INSERT INTO part VALUES ('bike', 0), ('wheel', 0), ('screw', 1);
CREATE TABLE line (child text, parent text, quantity int);
CREATE INDEX ON line (child);
INSERT INTO line VALUES ('wheel', 'bike', 1), ('wheel', 'bike', 1), ('screw', 'wheel', 4), ('screw', 'wheel', 4), ('screw', 'wheel', 2);
CALL hierroll.create_hierarchy('org', 'part', edges => 'line', edge_child => 'child', edge_parent => 'parent', several_parents => true);
CALL hierroll.add_measure('org', 'cost', 'part', 'cost', weight => 'quantity');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');
UPDATE part SET cost = 3 WHERE id = 'screw';
SELECT refreshed();
SELECT node_id, total_value FROM org_summary ORDER BY 1;
SELECT * FROM hierroll.drill('org', 'cost', 'bike') WHERE value <> 0;

CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA stored_routes CASCADE;
