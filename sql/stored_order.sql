-- A stored hierarchy's sort_order, padded levels and label separator.
CREATE SCHEMA stored_order;
SET search_path = stored_order;
SET client_min_messages = error;
\pset format unaligned
\pset tuples_only on
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE n (id int PRIMARY KEY, parent int, name text, position numeric, amount int);
INSERT INTO n VALUES (1, NULL, 'Profit', 1, 0), (2, 1, 'Costs', 2, 50), (3, 1, 'Revenue', 1, 1), (4, 2, 'Rent/Lease', 2, 30),
                     (5, 2, 'Pay', 1, 20), (6, 99, 'Lost', 0, 9);
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', label => 'name', levels => 3, order_by => 'position',
                               pad_levels => true, label_separator => ' : ');
CALL hierroll.add_measure('org', 'm', 'n', 'amount');
CALL hierroll.add_measure('org', 'g', 'n', 'amount', group_by => '1 AS sort_order');
CALL hierroll.track_changes('org');
CALL hierroll.refresh('org');

-- Revenue comes before the larger Costs, and Pay before Rent. The orphan is last, and has no path or levels.
SELECT label, label_path, level_1, level_2, level_3, total_value FROM org_report ORDER BY sort_order;
SELECT string_agg(substring(node FROM '[A-Z].*'), ', ') FROM hierroll.tree('org', 'm');
SELECT string_agg(substring(node FROM '[A-Z].*'), ', ') FROM hierroll.tree('org', 'g', root => 2, group_values => '{1}');
SELECT string_agg(title[1], ', ') FROM regexp_matches(hierroll.chart('org', 'm', root => 2), '<title>([^:]*)', 'g') title;

-- It is the last column of each relation, but for the branch ranges, and gives way to the group.
CREATE VIEW last_columns AS
SELECT DISTINCT ON (relname) relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
WHERE relnamespace = 'stored_order'::regnamespace AND relname IN ('org_node', 'org_report', 'org_g_report') AND NOT attisdropped
  AND attname NOT IN ('branch_start', 'branch_end')
ORDER BY relname, attnum DESC;
TABLE last_columns;

-- Tracking watches the columns of order_by. A swap leaves one row stale.
CREATE VIEW outline AS SELECT string_agg(label, ' ' ORDER BY sort_order) FROM org_node;
UPDATE n SET position = 3 WHERE name = 'Pay';
SELECT problem, relation, count(*) FROM hierroll.verify('org') GROUP BY 1, 2;
SELECT split_part(refreshed(), ':', 1);
TABLE outline;

-- Verify finds a number that is out of order, repeated, NULL or out of range, and a refresh mends it.
CREATE FUNCTION after_setting(value text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    stale bigint;
BEGIN
    EXECUTE format('UPDATE org_node SET sort_order = %s WHERE node_id = 3', value);
    stale := (SELECT count(*) FROM hierroll.verify('org'));
    CALL hierroll.refresh('org', full_refresh => true);
    RETURN stale || ' stale; ' || (TABLE outline);
END $$;
SELECT after_setting(value)
FROM unnest('{1e12,(SELECT min(sort_order) FROM org_node),"NULL",-1,9223372036854775807}'::text[]) value;
DROP VIEW outline;

-- An attribute takes the name, and tree still follows ours, which now has the order reversed.
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', label => 'name', levels => 3, order_by => 'position DESC',
                               attributes => 'id AS sort_order', replace => true);
CALL hierroll.refresh('org');
TABLE last_columns;
SELECT label, sort_order, label_path, level_3 FROM org_report ORDER BY sort_order_;
SELECT string_agg(substring(node FROM '[A-Z].*'), ', ') FROM hierroll.tree('org', 'm');
SELECT sort_order, node_sort_order FROM org_g_report ORDER BY sort_order_ LIMIT 3;

-- The same definition again changes nothing. Without order_by the column goes, and tree has the largest first.
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', label => 'name', levels => 3, order_by => 'position DESC',
                               attributes => 'id AS sort_order', replace => true);
SELECT refreshed_at IS NOT NULL FROM hierroll.hierarchies WHERE name = 'org';
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', label => 'name', levels => 3, label_separator => '', replace => true);
CALL hierroll.refresh('org');
TABLE last_columns;
SELECT string_agg(substring(node FROM '[A-Z].*'), ', ') FROM hierroll.tree('org', 'm');
SELECT label_path FROM org_node WHERE node_id = 5;
CALL hierroll.drop_hierarchy('org');

-- Tables that were restored without their definition are adopted with the column, or lose it.
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', levels => 1, order_by => 'position');
CALL hierroll.refresh('org');
DELETE FROM hierroll.stored_object WHERE (schema_name, object_name) = ('stored_order', 'org');
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', levels => 1, order_by => 'position');
SELECT count(*) FROM hierroll.verify('org');
TABLE last_columns;
DELETE FROM hierroll.stored_object WHERE (schema_name, object_name) = ('stored_order', 'org');
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', levels => 1, replace => true);
TABLE last_columns;
CALL hierroll.drop_hierarchy('org');

-- Among 1,001 nodes, a new first child writes 1 row, and a moved branch its own 10.
TRUNCATE n;
INSERT INTO n SELECT i, CASE WHEN i % 10 = 1 THEN 0 WHEN i > 0 THEN (i - 1) / 10 * 10 + 1 END, '', i FROM generate_series(0, 1000) i;
CALL hierroll.create_hierarchy('org', 'n', parent => 'parent', levels => 0, order_by => 'position');
SELECT refreshed() IS NOT NULL;
CREATE VIEW written AS SELECT rows_written FROM hierroll.runs WHERE (schema_name, name) = ('stored_order', 'org') ORDER BY run DESC;
INSERT INTO n VALUES (2000, 0, '', 0);
SELECT refreshed() IS NOT NULL;
TABLE written LIMIT 1;
UPDATE n SET parent = 21 WHERE id = 901;
SELECT refreshed() IS NOT NULL;
TABLE written LIMIT 1;

-- A hundred nodes that each go into the last one's gap renumber only their neighbours.
DO $$
BEGIN
    FOR i IN 1..100 LOOP
        INSERT INTO n VALUES (2000 + i, 501, '', 505 + 1.0 / (i + 1));
        PERFORM refreshed();
    END LOOP;
END $$;
SELECT max(rows_written) BETWEEN 2 AND 200, avg(rows_written) < 10 FROM (TABLE written LIMIT 100) last;

CALL hierroll.drop_hierarchy('org');
DROP SCHEMA stored_order CASCADE;
