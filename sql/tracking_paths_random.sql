-- Random changes of paths and facts together, followed by index; see test/lib/random_changes.sql.
CREATE SCHEMA tracking_paths_random;
SET search_path = tracking_paths_random;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/random_changes.sql
\set ECHO all

CALL make_indexes();
CREATE INDEX ON unit (hierroll.path_key(path_of(id), '/') text_pattern_ops);
CREATE INDEX ON unit (hierroll.path_key(path_of(slot), '/') text_pattern_ops);
CREATE INDEX ON unit (hierroll.level_path(levels_of(id)::text[], '/') text_pattern_ops);
CREATE INDEX ON fact (hierroll.path_key(path_of(a), '/') text_pattern_ops);
CREATE INDEX ON fact (hierroll.path_key(path_of(b), '/'));
CREATE INDEX ON fact (hierroll.level_path(levels_of(a)::text[], '/') text_pattern_ops);

-- The nodes, with those that are added, where the rows are some of the units and where they are the facts.
CREATE VIEW chosen AS SELECT * FROM unit WHERE live AND position > 3;
CREATE VIEW above_chosen AS
SELECT id, record, coalesce(weight, 1) AS weight FROM (SELECT DISTINCT unnest(levels_of(id)) FROM chosen) n (id) LEFT JOIN chosen USING (id);
CREATE VIEW above_facts AS SELECT DISTINCT unnest(levels_of(a)) AS id, NULL::int FROM fact;
\set some 'node_filter => ''live AND position > 3'''
\set last_segment 'substring(%s FROM ''\\d+$'')::int'
\set thirds 'SELECT id, nullif(id / 3, 0), 1 FROM node'

CALL exercise('labelled', 301, $$path_to_root => 'path_of(id)', $$ || :'some', 'SELECT id, record FROM above_chosen',
              'SELECT id, nullif(id / 3, 0), weight FROM above_chosen', '{path_weighted,path_least,by_record}', :'last_segment', 20);
CALL exercise('bare', 302, $$path_to_root => 'levels_of(id)', $$ || :'some', 'SELECT id, record FROM above_chosen', :'thirds',
              '{by_path,path_least}', :'last_segment', 20, $$'unit'$$);
CALL exercise('orphans', 303, $$path_to_root => 'path_of(id)', missing_parents => 'orphan', node_filter => 'live'$$,
              'SELECT id, record FROM unit WHERE live', :'thirds', '{by_path,by_record}', :'last_segment', 20);
CALL exercise('ordered', 304, $$path_to_root => 'levels_of(id)', missing_parents => 'root', order_by => 'position', node_filter => 'live'$$,
              'SELECT id, record FROM unit WHERE live', :'thirds' || ' WHERE id / 3 IN (SELECT id FROM node)', '{by_path}', :'last_segment', 20);
CALL exercise('keyed', 305, $$id => 'id', path_to_root => 'path_of(slot)', order_by => 'name', node_filter => 'live'$$,
              'SELECT id, record FROM unit WHERE live',
              'SELECT c.id, coalesce(p.id, -1), c.weight FROM unit c LEFT JOIN unit p ON p.slot = c.slot / 3 AND p.live WHERE c.slot >= 3',
              '{two_links,weighted,lowest}', rounds => 20);
CALL exercise('flat', 306, $$path_to_root => 'levels_of(a)', node_filter => 'a > 0'$$, 'TABLE above_facts', :'thirds',
              '{own_sum,own_highest}', :'last_segment', 30, $$'fact'$$);
CALL exercise('flat_text', 307, $$path_to_root => 'path_of(a)', node_filter => 'a > 0'$$, 'TABLE above_facts', :'thirds',
              '{own_sum,path_least}', :'last_segment', 30, $$'fact', attributes => 'a % 2 AS odd'$$);

SELECT hierarchy, avg((how LIKE 'incremental%')::int) > 0.8 AS mostly_incremental, avg((nodes_read < nodes)::int) > 0.6 AS mostly_in_part
FROM outcome GROUP BY 1 ORDER BY 1;

DROP SCHEMA tracking_paths_random CASCADE;
