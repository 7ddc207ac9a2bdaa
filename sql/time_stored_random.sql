-- Tracked measures with periods, history and eliminations, and their reports, against plain SQL.
CREATE SCHEMA time_stored_random;
SET search_path = time_stored_random;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/dated_reference.sql
\set ECHO all

-- Each `through` is so many days after its first value.
CREATE TABLE clock AS SELECT 0 AS days;
CREATE TABLE measure (name text, relation text, request request);
CREATE TABLE outcome (history int, step int, name text, request request, subject text, wrong bigint);

CREATE VIEW request_now AS
SELECT name, relation, jsonb_populate_record(request, jsonb_build_object('through', (request).through + days)) AS r FROM measure, clock;

-- All measures read one table, so the others in a target can add only a later `through`.
CREATE FUNCTION expected_rows(name text)
RETURNS TABLE (node_id int, kind int, period date, node_value numeric, child_value numeric, total_value numeric, group_values text[])
LANGUAGE sql AS $$
    SELECT e.*, CASE WHEN (r).grouped THEN ARRAY[kind::text] END || CASE WHEN (r).every IS NOT NULL THEN ARRAY[to_char(period, 'YYYY-MM-DD')] END
    FROM request_now m, expected_rollup(r, (SELECT max(period_of(o.r, (o.r).through, (o.r).every)) FROM request_now o
                                                  WHERE o.relation = m.relation)) e
    WHERE m.name = $1
$$;

CREATE PROCEDURE define(several boolean, shape text) LANGUAGE plpgsql AS $$
DECLARE
    first request := draw_request(several, shape);
    r request := first;
    target text;
BEGIN
    DELETE FROM measure;
    EXECUTE format('CALL hierroll.create_hierarchy(''h'', %s, levels => 0)', shape_arguments(first));
    FOR nth IN 1..3 LOOP
        target := CASE WHEN r.every IS NOT NULL OR r.grouped THEN 'h_' || nth END;
        IF nth = 2 AND r.every IS NOT NULL AND first.every IS NOT NULL THEN
            r.every := first.every;
            r.fiscal := first.fiscal;
            r.grouped := first.grouped;
            target := 'h_1';
        END IF;
        EXECUTE format('CALL hierroll.add_measure(''h'', %L, %s, target => %L)', 'm' || nth,
                       measure_arguments(r, CASE WHEN r.through IS NOT NULL THEN format('%L::date + (TABLE clock)', r.through) END), target);
        INSERT INTO measure VALUES ('m' || nth, coalesce(target, 'h_summary'), r);
        r := draw_request(several, shape);
        r.missing_parents := first.missing_parents;
    END LOOP;
    CALL hierroll.track_changes('h');
    CALL hierroll.refresh('h');
END
$$;

CREATE PROCEDURE change(shape text, several boolean) LANGUAGE plpgsql AS $$
BEGIN
    CASE pick(8)
    WHEN 1, 2 THEN CALL add_postings(pick(3));
    WHEN 3, 4 THEN DELETE FROM posting WHERE n IN (SELECT n FROM posting ORDER BY random() LIMIT 2);
    WHEN 5 THEN UPDATE posting SET a = pick(10), day = any_day(), amount = amount + 1 WHERE random() < 0.1;
    WHEN 6 THEN CALL add_postings(1); UPDATE posting SET day = day + pick(200) - 50 WHERE n = lastval();
    WHEN 7 THEN UPDATE clock SET days = days + pick(60);
    ELSE
        IF shape = 'fixed' AND NOT several THEN
            UPDATE unit SET parent_id = nullif(pick(id), id), share = share + 1 WHERE id = (SELECT pick(9));
            CALL copy_units();
        END IF;
        UPDATE posting SET other = pick(10), entity = pick(3) WHERE random() < 0.1;
    END CASE;
END
$$;

CREATE PROCEDURE check_step(history int, step int) LANGUAGE plpgsql AS $$
DECLARE
    m request_now;
BEGIN
    DELETE FROM expected;
    INSERT INTO expected SELECT name, e.*, random() < 0.5 AND row_number() OVER (PARTITION BY name ORDER BY random()) <= 4
    FROM measure, expected_rows(name) e;

    INSERT INTO outcome
    SELECT history, step, name, request, 'live_total',
           ((l.node_value, l.child_value, l.total_value) IS DISTINCT FROM (e.node_value, e.child_value, e.total_value))::int
    FROM measure JOIN (SELECT * FROM expected WHERE is_sample) e USING (name)
         LEFT JOIN hierroll.live_total('h', name, node_id, group_values) l ON true;

    CALL hierroll.refresh('h');
    FOR m IN TABLE request_now LOOP
        EXECUTE format($q$
            WITH ours AS (SELECT node_id, %s, %s, node_value, child_value, total_value FROM %I WHERE measure_type = $3),
                 theirs AS (SELECT node_id, kind, period, node_value, child_value, total_value FROM expected WHERE name = $3)
            INSERT INTO outcome SELECT $1, $2, $3, $4, 'rows', count(*)
            FROM ((TABLE ours EXCEPT ALL TABLE theirs) UNION ALL (TABLE theirs EXCEPT ALL TABLE ours)) differences
        $q$, CASE WHEN (m.r).grouped THEN 'kind' ELSE 'NULL::int' END, CASE WHEN (m.r).every IS NOT NULL THEN 'period' ELSE 'NULL::date' END,
        m.relation) USING history, step, m.name, m.r;
    END LOOP;

    INSERT INTO outcome
    SELECT history, step, name, request, 'drill', ((d.own, d.total) IS DISTINCT FROM (e.node_value, e.total_value))::int
    FROM measure JOIN (SELECT * FROM expected WHERE is_sample AND total_value IS NOT NULL) e USING (name),
         LATERAL (SELECT coalesce(sum(value) FILTER (WHERE contribution = 'node'), 0), coalesce(sum(value), 0)
                  FROM hierroll.drill('h', name, node_id, group_values)) d (own, total)
    WHERE (request).aggregate IN ('sum', 'count');

    -- The refresh, reconcile and unplaced count the same facts. Only history makes a broken chain count.
    INSERT INTO outcome
    SELECT history, step, name, request, 'lost facts',
           (lost <> (SELECT count(*) FROM hierroll.unplaced('h', name) WHERE bucket <> 'no link') OR NOT (request).merged AND unplaced_facts <> lost - excused)::int
    FROM measure JOIN hierroll.measure_finding ON measure_type = name AND object_id = (SELECT id FROM hierroll.stored_object o WHERE o.name = 'h'),
         LATERAL (SELECT sum(facts) FILTER (WHERE bucket IN ('unknown record', 'no time', 'orphan', 'cycle')),
                         sum(CASE WHEN bucket IN ('orphan', 'cycle') AND ((request).shape = 'fixed' OR (request).as_of = 'current') THEN facts ELSE 0 END)
                  FROM hierroll.reconcile('h', name)) buckets (lost, excused);
END
$$;

CREATE TABLE expected AS SELECT name, e.*, false AS is_sample FROM measure, expected_rows(name) e;
CREATE TABLE run (mode text, reason text);

CREATE PROCEDURE run(seed float8, histories int) LANGUAGE plpgsql AS $$
DECLARE
    several boolean;
    shape text;
BEGIN
    PERFORM setseed(seed);
    FOR history IN 1..histories LOOP
        several := history % 5 = 0;
        shape := ('{rows,fixed,edges}'::text[])[1 + history % 3];
        CALL draw_history(messy => history % 2 = 0, several => several);
        DELETE FROM posting;
        UPDATE clock SET days = 0;
        CALL add_postings(15);
        CALL define(several, shape);
        FOR step IN 1..6 LOOP
            CALL change(shape, several);
            CALL check_step(history, step);
            COMMIT;
        END LOOP;
        INSERT INTO outcome SELECT history, NULL, NULL, NULL, 'verify', count(*) FROM hierroll.verify('h');
        INSERT INTO run SELECT mode, reason FROM hierroll.runs WHERE name = 'h' AND reason IS DISTINCT FROM
            'first refresh since tracking began or the database was restored';
        CALL hierroll.drop_hierarchy('h');
        COMMIT;
    END LOOP;
END
$$;

CALL run(0.1, 15);

SELECT subject, count(*) >= 15 AS often_checked, sum(wrong) AS wrong FROM outcome GROUP BY 1 ORDER BY 1;
SELECT * FROM outcome WHERE wrong > 0 LIMIT 10;
SELECT avg((mode = 'incremental')::int) > 0.75 AS mostly_incremental FROM run;
SELECT reason FROM run WHERE reason !~ 'fewer periods|lost an extreme|another tree';

DROP SCHEMA time_stored_random CASCADE;
