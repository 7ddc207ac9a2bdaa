-- min and max take a date or timestamp, and give the seconds that extract(epoch FROM ...) would.
CREATE SCHEMA time_values;
SET search_path = time_values;
SET jit = off;
\pset format unaligned
\pset tuples_only on

CREATE TABLE team (id int PRIMARY KEY, parent int REFERENCES team);
INSERT INTO team VALUES (1, NULL), (2, 1), (3, 1), (4, 1);
CREATE DOMAIN day AS date;
CREATE TABLE visit (id int, team int, day day, at timestamptz);
INSERT INTO visit VALUES (1, 2, '1970-01-02', '1970-01-01 01:00:01.5+01'), (2, 2, '1969-12-31', '-infinity'),
                         (3, 3, 'infinity', '1969-12-31 23:59:59.999999+00'), (4, 4, NULL, NULL);

SELECT node_id, total_value FROM hierroll.rollup('team', 'visit', 'day', 'team', aggregate => 'min') ORDER BY 1;
SELECT node_id, total_value FROM hierroll.rollup('team', 'visit', 'day', 'team', aggregate => 'max') ORDER BY 1;
SELECT node_id, total_value FROM hierroll.rollup('team', 'visit', 'at', 'team', aggregate => 'min') ORDER BY 1;
SELECT node_id, total_value FROM hierroll.rollup('team', 'visit', 'at', 'team', aggregate => 'max') ORDER BY 1;
SELECT FROM hierroll.rollup('team', 'visit', 'day', 'team');

INSERT INTO visit VALUES (5, 9, '1970-01-03', '1970-01-01 00:00:07+00');
CALL hierroll.create_hierarchy('teams', 'team');
CALL hierroll.add_measure('teams', 'first', 'visit', 'day', 'team', aggregate => 'min');
CALL hierroll.add_measure('teams', 'last', 'visit', 'at', 'team', aggregate => 'max');
CALL hierroll.refresh('teams');
SELECT measure_type, node_id, total_value FROM teams_report ORDER BY 1, 2;
SELECT * FROM hierroll.reconcile('teams', 'last');
SELECT value FROM hierroll.drill('teams', 'first', 1);
SELECT bucket, value FROM hierroll.unplaced('teams', 'first');
SELECT count(*) FROM hierroll.verify('teams');
CALL hierroll.drop_hierarchy('teams');

-- Random times over the whole range of each type, compared as text, so that the decimals count too.
SET client_min_messages = error;
\set ECHO none
\i test/lib/reference.sql
\set ECHO all
ALTER TABLE fact ADD day date, ADD plain timestamp, ADD zoned timestamptz, SET (parallel_workers = 2);
CREATE VIEW timed_link AS SELECT fact.*, link FROM fact, unnest(ARRAY[a, b, c]) link;
DELETE FROM aggregate;
INSERT INTO aggregate
SELECT name, value, format('extract(epoch FROM %s(%s) %%s)', name, value), 'text'
FROM unnest('{min,max}'::text[]) name, unnest('{day,plain,zoned}'::text[]) value;
CREATE FUNCTION random_time() RETURNS timestamp RETURN
    CASE WHEN random() < 0.1 THEN NULL
         WHEN random() < 0.15 THEN ('{infinity,-infinity,epoch,4714-11-25 BC,9999-12-31,294276-12-30 01:02:03.456789}'::timestamp[])[pick(6)]
         ELSE timestamp '1900-01-01' + random() * interval '200 years' END;
CREATE PROCEDURE compare_times(seed int) LANGUAGE plpgsql AS $$
BEGIN
    CALL generate(seed, 25, 60, seed % 2 = 1);
    UPDATE fact SET day = CASE WHEN id = 7 THEN '5874897-12-31' ELSE random_time()::date END, plain = random_time(), zoned = random_time();
    CALL compare_rollups(format('times, seed %s', seed),
        $s$nodes => 'node_with_parent', id => 'id', parent => 'parent', several_parents => true, $s$ ||
        CASE WHEN seed % 4 = 0 THEN $s$facts => 'timed_link', links => 'link', fact_id => 'id'$s$ ELSE $s$facts => 'fact', links => 'a, b, c'$s$ END,
        'n.id IN (f.a, f.b, f.c)', seed % 3 = 0);
END
$$;
DO $$ BEGIN FOR seed IN 1..12 LOOP CALL compare_times(seed); END LOOP; END $$;
SET parallel_setup_cost = 0;
SET parallel_leader_participation = off;
CALL compare_times(15);
SELECT count(*), min(rows) > 0 FROM compared;

DROP SCHEMA time_values CASCADE;
