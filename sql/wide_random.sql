-- Wide views over random facts, in each of their forms, and a hierarchy that reads one, against plain SQL.
CREATE SCHEMA wide_random;
SET search_path = wide_random;
SET client_min_messages = error;
SET jit = off;
SELECT setseed(0.17);

-- Nodes 41 and 42 are a loop.
CREATE TABLE node (id int PRIMARY KEY, parent int);
INSERT INTO node SELECT i, nullif(floor(random() * i), 0) FROM generate_series(1, 40) i UNION ALL VALUES (41, 42), (42, 41);
CREATE TABLE place (id int PRIMARY KEY, parent int REFERENCES place);
INSERT INTO place VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
CREATE TABLE fact (node int, place int, kind int, amount numeric(8, 2), day date);
CREATE PROCEDURE change_facts(added int) LANGUAGE sql AS $$
    DELETE FROM fact WHERE random() < 0.1;
    INSERT INTO fact SELECT 1 + floor(random() * 42), nullif(floor(random() * 5), 0), floor(random() * 3),
                            CASE WHEN random() < 0.9 THEN random() * 200 - 100 END, date '1960-01-01' + (random() * 30000)::int
    FROM generate_series(1, added) $$;

CREATE VIEW reached AS
WITH RECURSIVE below (top, id) AS (SELECT id, id FROM node WHERE id <= 40 UNION ALL SELECT top, n.id FROM below b JOIN node n ON n.parent = b.id)
SELECT top, fact.* FROM below LEFT JOIN fact ON fact.node = below.id;
CREATE VIEW expected AS
SELECT top, place, grouping(place) = 1 AS is_whole, count(node) AS facts,
       coalesce(sum(amount) FILTER (WHERE kind = 0), 0) AS a, count(amount) FILTER (WHERE kind = 1) AS b,
       avg(amount) FILTER (WHERE kind = 2) AS c, min(day) FILTER (WHERE kind = 1) AS d
FROM reached GROUP BY top, ROLLUP (place);

CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
DO $$
DECLARE
    m record;
BEGIN
    FOR m IN SELECT * FROM (VALUES ('a', 'sum', 'amount', 0), ('b', 'count', 'amount', 1), ('c', 'avg', 'amount', 2), ('d', 'min', 'day', 1))
                           v (name, aggregate, value, kind)
    LOOP
        CALL hierroll.add_measure('org', m.name, 'fact', m.value, 'node', aggregate => m.aggregate, fact_filter => 'kind = ' || m.kind);
        CALL hierroll.add_measure('org', 'g' || m.name, 'fact', m.value, 'node', aggregate => m.aggregate, fact_filter => 'kind = ' || m.kind,
                                  group_by => 'place', target => 'placed');
    END LOOP;
END $$;
CALL hierroll.add_measure('org', 'alone', 'fact', NULL, 'node', aggregate => 'count', group_by => 'place');
CALL hierroll.create_hierarchy('places', 'place');
CALL hierroll.add_measure('places', 'net', 'placed_wide', 'ga - gb', 'place', fact_filter => 'node_id = 1');

CREATE FUNCTION differences(one text, other text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    result bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM ((%1$s EXCEPT ALL %2$s) UNION ALL (%2$s EXCEPT ALL %1$s)) d', one, other) INTO result;
    RETURN result;
END $$;
CREATE FUNCTION round_of(added int, OUT whole bigint, OUT shared bigint, OUT alone bigint, OUT crossed bigint, OUT has_rows boolean)
LANGUAGE plpgsql AS $$
BEGIN
    CALL change_facts(added);
    CALL hierroll.refresh('places');
    whole := differences('SELECT node_id, a, b, c, d FROM org_wide WHERE node_id <= 40', 'SELECT top, a, b, c, d FROM expected WHERE is_whole')
             + (SELECT count(*) FROM org_wide WHERE node_id > 40 AND num_nonnulls(a, b, c, d) > 0);
    shared := differences('SELECT node_id, place, ga, gb, gc, gd FROM placed_wide WHERE node_id <= 40',
                          'SELECT top, place, a, b, c, d FROM expected WHERE NOT is_whole AND facts > 0');
    alone := differences('SELECT node_id, place, alone FROM org_alone_wide WHERE node_id <= 40',
                         'SELECT top, place, facts FROM expected WHERE NOT is_whole AND facts > 0');
    crossed := differences('SELECT net FROM places_wide WHERE node_id = 2',
                           'SELECT coalesce(sum(a - b), 0) FROM expected WHERE top = 1 AND place IN (2, 4)');
    has_rows := (SELECT count(*) > 20 FROM placed_wide);
END $$;
SELECT * FROM round_of(60);
CALL hierroll.track_changes('org');
SELECT r.* FROM generate_series(1, 3) i, round_of(5 * i) r;

-- With many measures, the summary's columns are looked up one by one.
DO $$ BEGIN FOR i IN 1..6 LOOP CALL hierroll.add_measure('org', 'more ' || i, 'fact', 'amount', 'node'); END LOOP; END $$;
SELECT r.* FROM generate_series(1, 2) i, round_of(10 * i) r;

CALL hierroll.drop_hierarchy('places');
CALL hierroll.drop_hierarchy('org');
DROP SCHEMA wide_random CASCADE;
