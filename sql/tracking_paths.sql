-- Tracked hierarchies whose nodes are paths or added parents. refreshed() compares every stored row with a full calculation.
CREATE SCHEMA tracking_paths;
SET search_path = tracking_paths;
SET client_min_messages = error;
SET jit = off;
\pset format unaligned
\pset tuples_only on
\set ECHO none
\i test/lib/random.sql
\i test/lib/tracking.sql
\set ECHO all

-- One table is both nodes and facts.
CREATE TABLE sale (region text, city text, shop int, amount numeric(9, 2));
INSERT INTO sale VALUES ('North', 'Oslo', 1, 10), ('North', 'Oslo', 2, 20), ('North', NULL, 3, 40), ('South', 'A/B', NULL, 80);
CALL hierroll.create_hierarchy('org', 'sale', path_to_root => 'region, city, shop');
CALL hierroll.add_measure('org', 'amount', 'sale', 'amount');
CALL hierroll.track_changes('org');
SELECT refreshed();
UPDATE sale SET amount = 11 WHERE shop = 1;
SELECT refreshed();
-- Rows for a leaf and for a node that was only implied.
INSERT INTO sale VALUES ('South', 'A/B', NULL, 100), ('North', '', NULL, 200);
SELECT refreshed();
SELECT node_id, node_value, total_value FROM org_summary ORDER BY node_id COLLATE "C";
SELECT * FROM hierroll.drill('org', 'amount', 'North/Oslo');
SELECT * FROM hierroll.reconcile('org', 'amount');
INSERT INTO sale VALUES ('West', NULL, NULL, 1);
SELECT refreshed();
DELETE FROM sale WHERE region = 'West';
SELECT refreshed();
UPDATE sale SET shop = 2 WHERE shop = 1;
SELECT refreshed();

-- Facts in another table, linked to an added node, to none, and not at all.
CREATE TABLE plan (region text, city text, shop int, amount int);
CALL hierroll.add_measure('org', 'plan', 'plan', 'amount');
SELECT refreshed();
INSERT INTO plan VALUES ('North', 'Oslo', NULL, 5), ('North', 'Bergen', NULL, 7), (NULL, NULL, NULL, 9);
SELECT refreshed();
SELECT * FROM hierroll.reconcile('org', 'plan');
SELECT * FROM hierroll.unplaced('org', 'plan');
SELECT unplaced_facts FROM hierroll.health WHERE name = 'org';
-- Once it holds no facts, the table is watched as nodes are.
CALL hierroll.drop_measure('org', 'amount');
SELECT refreshed();
INSERT INTO sale VALUES ('North', 'Bergen', NULL, 0);
SELECT refreshed();
CALL hierroll.drop_hierarchy('org');

-- A shorter spelling becomes the node's id. An example of an unplaced link goes with its fact.
CREATE TABLE post (account text, amount int);
CREATE TABLE budget (account text, amount int);
INSERT INTO post VALUES ('/Costs/Car', 1);
INSERT INTO budget VALUES ('/Gone/', 1);
CALL hierroll.create_hierarchy('org', 'post', path_to_root => 'account');
CALL hierroll.add_measure('org', 'actual', 'post', 'amount');
CALL hierroll.add_measure('org', 'budget', 'budget', 'amount');
CALL hierroll.track_changes('org');
SELECT refreshed();
UPDATE budget SET account = '/Lost/';
INSERT INTO budget VALUES ('Costs', 2);
SELECT refreshed();
SELECT example_link FROM hierroll.measure_finding WHERE measure_type = 'budget';
INSERT INTO post VALUES ('Costs/Car', 4);
SELECT refreshed();
SELECT measure_type, node_id, total_value FROM org_summary ORDER BY 1, 2;
CALL hierroll.drop_hierarchy('org');

-- Levels of types whose text depends on settings or on the catalog.
CREATE TYPE side AS ENUM ('in', 'out');
CREATE TABLE flow (side side, day date, amount int);
INSERT INTO flow VALUES ('in', '2025-01-02', 1);
CALL hierroll.create_hierarchy('org', 'flow', path_to_root => 'side, day');
CALL hierroll.add_measure('org', 'amount', 'flow', 'amount');
CALL hierroll.track_changes('org');
SELECT refreshed();
SET DateStyle = German;
INSERT INTO flow VALUES ('in', '2025-01-02', 2);
SELECT refreshed();
RESET DateStyle;
ALTER TYPE side RENAME VALUE 'in' TO 'inward';
SELECT refreshed();
SELECT label, total_value FROM org_report WHERE depth = 0;
CALL hierroll.drop_hierarchy('org');

-- Seeded random changes. A third of the nodes have no row.
CREATE TABLE place (id int, parent int, parents int[], l1 text, l2 int, l3 text, levels text[], path text, share numeric, record int);
INSERT INTO place
SELECT i, nullif(i / 3, 0), ARRAY[nullif(i / 3, 0), nullif(i / 4, 0)], levels[1], levels[2]::int, levels[3], levels,
       repeat('/', i % 2) || array_to_string(levels, '/'), i % 4 - 0.5, i % 7
FROM generate_series(1, 26) i,
     LATERAL (SELECT CASE WHEN i < 3 THEN ARRAY['r' || i] WHEN i < 9 THEN ARRAY['r' || i / 3, i::text]
                          ELSE ARRAY['r' || i / 9, (i / 3)::text, 's ' || i] END) l(levels);
CREATE TABLE node (LIKE place);
CREATE TABLE edge (child int, parent int);
CREATE TABLE fact (LIKE place, number serial, ids int[], paths text[], loose numeric, whole int, kind int);
CREATE PROCEDURE add_facts(count int, source regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($q$
        INSERT INTO fact
        SELECT p.*, nextval('fact_number_seq'), ARRAY[id, pick(30)], ARRAY[path, 'r' || pick(3), 'r1/' || pick(6)],
               round((random() * 100)::numeric, pick(3) - 1), nullif(pick(9), 1), nullif(pick(3), 1)
        FROM (SELECT id, parent, parents, l1, l2, l3, levels, path, share, record FROM %s ORDER BY random() LIMIT %s) p$q$, source, count);
END
$$;

CREATE TABLE outcome (number serial, hierarchy text, how text);
CREATE PROCEDURE exercise(name text, nodes text, shape text, VARIADIC measures text[]) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(1.0 / length(name || shape));
    TRUNCATE node, edge, fact;
    INSERT INTO node SELECT * FROM place WHERE random() < 0.67 OR shape LIKE '%error%';
    INSERT INTO edge SELECT id, parent FROM place WHERE id IN (SELECT id FROM node) AND parent IS NOT NULL;
    CALL add_facts(15, 'place');
    EXECUTE format('CALL hierroll.create_hierarchy(%L, %L, %s)', name, nodes, shape);
    FOR i IN 1..cardinality(measures) LOOP
        EXECUTE format('CALL hierroll.add_measure(%L, %L, ''fact'', %s)', name, 'm' || i, measures[i]);
    END LOOP;
    CALL hierroll.track_changes(name);
    PERFORM refreshed(name);
    FOR round IN 1..20 LOOP
        UPDATE fact SET loose = loose + pick(9), whole = pick(9), kind = pick(2) WHERE random() < 0.1;
        IF nodes = 'node' OR round % 10 = 0 THEN
            CALL add_facts(2, 'place');
            DELETE FROM fact WHERE random() < 0.1;
        ELSIF name LIKE 'appended%' THEN
            CALL add_facts(2, 'fact');
        END IF;
        IF round = 15 THEN
            DELETE FROM node WHERE id = 26 - pick(9);
        END IF;
        INSERT INTO outcome (hierarchy, how) VALUES (name, refreshed(name));
    END LOOP;
    IF (SELECT sum(facts) FROM hierroll.reconcile(name, 'm1')) IS DISTINCT FROM (SELECT count(*) FROM fact) AND shape NOT LIKE '%filter%' OR
       (SELECT sum(facts) FROM hierroll.reconcile(name, 'm1') WHERE bucket <> 'placed') IS DISTINCT FROM
       (SELECT count(*) FROM hierroll.unplaced(name, 'm1')) THEN
        RAISE EXCEPTION 'the reports of % do not add up', name;
    END IF;
    EXECUTE format($q$INSERT INTO outcome (hierarchy, how) SELECT %1$L, 'drill differs' FROM %2$I WHERE measure_type = 'm1' AND total_value <>
                      (SELECT coalesce(sum(value), 0) FROM hierroll.drill(%1$L, 'm1', node_id::text))$q$, name, name || '_summary');
    CALL hierroll.drop_hierarchy(name);
END
$$;

CALL exercise('text', 'node', $$path_to_root => 'path'$$, $$'loose'$$, $$'whole', 'paths', aggregate => 'avg', group_by => 'kind'$$);
CALL exercise('orphans', 'node', $$path_to_root => 'path', missing_parents => 'orphan'$$, $$'loose'$$, $$'whole', 'paths'$$);
CALL exercise('roots', 'node', $$path_to_root => 'l1, l2, l3', missing_parents => 'root'$$, $$'loose'$$, $$'whole', 'path'$$);
CALL exercise('strict', 'node', $$path_to_root => 'levels', missing_parents => 'error'$$, $$'loose'$$);
CALL exercise('levels', 'node', $$path_to_root => 'l1, l2, l3', order_by => 'id DESC'$$, $$'loose'$$, $$aggregate => 'count', group_by => 'kind'$$);
CALL exercise('weighted', 'node', $$path_to_root => 'levels'$$, $$'whole', weight => 'share'$$, $$'loose', 'record', 'record'$$);
CALL exercise('keyed', 'node', $$'id', path_to_root => 'path', missing_parents => 'root'$$, $$'loose', 'ids'$$);
CALL exercise('added', 'node', $$'id', 'parent', missing_parents => 'add'$$, $$'loose', 'ids'$$, $$'whole', 'id, parent', aggregate => 'avg'$$);
CALL exercise('loops', 'node', $$'id', 'CASE id WHEN 1 THEN 4 WHEN 6 THEN 18 ELSE parent END', missing_parents => 'add'$$, $$'loose', 'ids'$$);
CALL exercise('rooted', 'node', $$'id', 'parent', missing_parents => 'root'$$, $$'loose', 'ids'$$, $$'whole', 'id', weight => 'share'$$);
CALL exercise('edges', 'node', $$'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent', missing_parents => 'add'$$, $$'loose', 'ids'$$);
CALL exercise('graph', 'node', $$'id', 'parents', several_parents => true, missing_parents => 'add', order_by => 'record'$$, $$'loose', 'ids'$$);
CALL exercise('pairs', 'node', $$'(1, id)', '(1, parent)', missing_parents => 'add'$$, $$'loose', '(1, ids)'$$);
CALL exercise('appended', 'fact', $$path_to_root => 'l1, l2, l3'$$, $$'loose'$$, $$'whole', aggregate => 'avg', group_by => 'kind'$$);
CALL exercise('appended_text', 'fact', $$path_to_root => 'path', node_filter => 'record > 0'$$, $$'loose'$$, $$'whole', 'paths'$$);
CALL exercise('described', 'fact', $$path_to_root => 'path', attributes => 'record', order_by => 'id'$$, $$'loose'$$, $$'whole', weight => 'share'$$);

SELECT hierarchy, count(*) FILTER (WHERE how LIKE 'incremental%') >= 17 AS mostly_incremental, count(*) = 20 AS drill_agrees
FROM outcome GROUP BY 1 ORDER BY min(number);

DROP SCHEMA tracking_paths CASCADE;
