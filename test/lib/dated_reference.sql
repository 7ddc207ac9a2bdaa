-- Seeded random histories, and what a rollup over time must give for them, in plain SQL.
\i test/lib/random.sql

CREATE TABLE unit (id int, parent_id int, share numeric, code int, valid_from date, valid_to date);
CREATE TABLE current_unit (LIKE unit);
CREATE TABLE unit_id (id int);
CREATE TABLE holding (child int, parent int, share numeric, valid_from date, valid_to date);
CREATE TABLE posting (n int GENERATED ALWAYS AS IDENTITY, a int, b int, other int, amount numeric(9, 2), day date, kind int, entity int, deal int);

-- There are few days, so that facts and changes often fall on one. They run over a year's end.
CREATE FUNCTION any_day() RETURNS date LANGUAGE sql
RETURN ('{2024-10-01,2024-10-31,2024-11-01,2024-11-15,2024-12-30,2024-12-31,2025-01-01,2025-01-20,2025-03-31,2025-04-01}'::date[])[pick(10)];

CREATE PROCEDURE add_postings(count int) LANGUAGE sql AS $$
    INSERT INTO posting (a, b, other, amount, day, kind, entity, deal)
    SELECT sometimes(pick(10), 0.95), sometimes(pick(10), 0.4), sometimes(pick(10), 0.5), sometimes((pick(2000) - 500) / 100.0, 0.95),
           sometimes(any_day(), 0.95), sometimes(pick(2), 0.9), sometimes(pick(3), 0.9), pick(8)
    FROM generate_series(1, count)
$$;

-- The rows that hold today, and for a node with none its last ones. All ends lie in the past.
CREATE PROCEDURE copy_units() LANGUAGE sql AS $$
    DELETE FROM current_unit;
    DELETE FROM unit_id;
    INSERT INTO current_unit SELECT * FROM unit u
    WHERE coalesce(valid_to, 'infinity') = (SELECT max(coalesce(valid_to, 'infinity')) FROM unit WHERE id = u.id);
    INSERT INTO unit_id SELECT DISTINCT id FROM unit;
$$;

-- A messy history has gaps, loops and missing parents. With `several`, a node's rows overlap.
CREATE PROCEDURE draw_history(messy boolean, several boolean) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM unit;
    DELETE FROM holding;
    FOR id IN 1..9 LOOP
        FOR layer IN 1..CASE WHEN several AND random() < 0.4 THEN 2 ELSE 1 END LOOP
            INSERT INTO unit
            SELECT id, CASE WHEN messy AND random() < 0.3 THEN nullif(pick(10), id) WHEN id > 1 THEN pick(id - 1) END,
                   (ARRAY[1, 1, -1, 0.5, 0.125, 0])[pick(6)], pick(10), nullif(day, '-infinity'), next
            FROM (SELECT day, lead(day) OVER (ORDER BY day) AS next
                  FROM (SELECT '-infinity'::date UNION SELECT any_day() FROM generate_series(1, pick(3) - 1)) days (day)) spans
            WHERE NOT messy OR next IS NULL AND random() < 0.9 OR random() < 0.7;
        END LOOP;
    END LOOP;
    INSERT INTO holding SELECT id, parent_id, share, valid_from, valid_to FROM unit WHERE parent_id IS NOT NULL;

    -- Rows of the nodes that give one edge must agree on its weight.
    UPDATE unit SET share = 0.5 + parent_id % 3 WHERE several;
    CALL copy_units();
END
$$;

-- What a call is given. `shape` is 'rows' for the rows of unit, 'edges' for holding, and 'fixed' for no history.
CREATE TYPE request AS (
    shape text, several boolean, missing_parents text, aggregate text, two_links boolean, by_code boolean, weighted boolean,
    grouped boolean, merged boolean, eliminates boolean, every text, over_time text, latest_per text, fiscal int, through date, as_of text);

CREATE FUNCTION draw_request(several boolean, shape text DEFAULT NULL) RETURNS request LANGUAGE plpgsql AS $$
DECLARE
    r request;
BEGIN
    r.shape := coalesce(shape, ('{rows,rows,edges,fixed}'::text[])[pick(4)]);
    r.several := several;
    r.missing_parents := ('{orphan,orphan,root}'::text[])[pick(3)];
    r.every := sometimes(('{month,month,quarter,year,week}'::text[])[pick(5)], 0.75);
    r.over_time := CASE WHEN r.every IS NOT NULL THEN ('{period,year_to_date,running,latest}'::text[])[pick(4)] END;
    r.aggregate := ('{sum,sum,count,min,max,avg,count_distinct}'::text[])[pick(CASE WHEN r.over_time <> 'period' THEN 3 ELSE 7 END)];
    r.weighted := r.aggregate = 'sum' AND random() < 0.4;
    r.eliminates := r.aggregate IN ('sum', 'count') AND NOT several AND random() < 0.4;
    r.two_links := NOT r.weighted AND NOT r.eliminates AND random() < 0.5;
    r.by_code := NOT r.weighted AND NOT r.eliminates AND r.shape = 'rows' AND random() < 0.3;
    r.merged := NOT r.weighted AND NOT r.eliminates AND random() < 0.3;
    r.grouped := random() < 0.4;
    r.latest_per := CASE WHEN r.over_time = 'latest' THEN sometimes('entity'::text, 0.7) END;
    r.fiscal := CASE WHEN r.every IS NOT NULL AND random() < 0.4 THEN pick(12) ELSE 1 END;
    r.through := CASE WHEN r.every IS NOT NULL THEN sometimes(any_day() + pick(70) - 1, 0.3) END;
    r.as_of := CASE WHEN r.shape <> 'fixed' THEN sometimes(('{current,fact_time,period_end}'::text[])[pick(2 + (r.every IS NOT NULL)::int)], 0.5) END;
    RETURN r;
END
$$;

CREATE FUNCTION shape_arguments(r request) RETURNS text LANGUAGE sql
RETURN format('id => ''id'', several_parents => %L, missing_parents => %L, ', r.several, r.missing_parents) || CASE r.shape
    WHEN 'rows' THEN $$nodes => 'unit', parent => 'parent_id', valid_during => 'valid_from, valid_to'$$
    WHEN 'fixed' THEN $$nodes => 'current_unit', parent => 'parent_id'$$
    ELSE $$nodes => 'unit_id', edges => 'holding', edge_child => 'child', edge_parent => 'parent',
           valid_during => 'daterange(valid_from, valid_to)'$$ END;

CREATE FUNCTION measure_arguments(r request, through text DEFAULT NULL) RETURNS text LANGUAGE sql
RETURN format($$facts => 'posting', value => %L, links => %L, link_to => %L, aggregate => %L, weight => %L, group_by => %L, fact_id => %L,
                counterparty => %L, fact_time => 'day', every => %L, over_time => %L, latest_per => %L, fiscal_year_starts => %L,
                through => %L, as_of => %L, unplaced => 'ignore'$$,
              CASE WHEN r.merged THEN 'deal % 5 + 0.25' ELSE 'amount' END, CASE WHEN r.two_links THEN 'a, b' ELSE 'a' END,
              CASE WHEN r.by_code THEN 'code' ELSE 'id' END, r.aggregate, CASE WHEN r.weighted THEN 'share' END,
              CASE WHEN r.grouped THEN 'kind' END, CASE WHEN r.merged THEN 'deal' END, CASE WHEN r.eliminates THEN 'other' END,
              r.every, r.over_time, r.latest_per, r.fiscal, coalesce(through, to_char(r.through, 'YYYY-MM-DD')), r.as_of);

-- A NULL day stands for the current tree.
CREATE FUNCTION rows_on(r request, day date) RETURNS SETOF unit LANGUAGE sql STABLE AS $$
    SELECT * FROM unit WHERE r.shape = 'rows' AND day IS NOT NULL AND daterange(valid_from, valid_to) @> day
    UNION ALL SELECT * FROM current_unit WHERE r.shape <> 'edges' AND day IS NULL
    UNION ALL SELECT id, parent, share, NULL, NULL, NULL
              FROM unit_id LEFT JOIN holding ON child = id AND daterange(valid_from, valid_to) @> coalesce(day, current_date)
              WHERE r.shape = 'edges'
$$;

-- Each node with itself and all that it reaches on that day. Nothing passes through a loop.
CREATE FUNCTION reach_on(r request, day date) RETURNS TABLE (node int, above int, factor numeric, on_loop boolean)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE present AS MATERIALIZED (SELECT * FROM rows_on(r, day)),
    edge AS (SELECT id, parent_id, CASE WHEN r.shape = 'edges' THEN sum(share) ELSE min(share) END AS share
             FROM present WHERE parent_id IN (SELECT id FROM present) GROUP BY 1, 2),
    chain AS (SELECT id, parent_id FROM edge UNION SELECT chain.id, edge.parent_id FROM chain JOIN edge ON edge.id = chain.parent_id),
    looped AS (SELECT id FROM chain WHERE id = parent_id),
    route AS (SELECT DISTINCT id, id AS top, 1::numeric AS product FROM present
              UNION ALL SELECT route.id, edge.parent_id, product * share FROM route JOIN edge ON edge.id = top
              WHERE edge.id NOT IN (TABLE looped) AND edge.parent_id NOT IN (TABLE looped))
    SELECT id, top, sum(product), top IN (TABLE looped) FROM route GROUP BY 1, 2;
END
$$;

CREATE FUNCTION period_of(r request, day date, unit text) RETURNS date LANGUAGE sql IMMUTABLE
RETURN CASE WHEN unit IN ('quarter', 'year')
            THEN date_trunc(unit, day - make_interval(months => r.fiscal - 1)) + make_interval(months => r.fiscal - 1)
            ELSE date_trunc(unit, day::timestamp) END;

CREATE FUNCTION aggregate_of(aggregate text, amounts numeric[]) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN (SELECT CASE aggregate WHEN 'sum' THEN coalesce(sum(x), 0) WHEN 'count' THEN count(x) WHEN 'min' THEN min(x) WHEN 'max' THEN max(x)
                              WHEN 'avg' THEN avg(x) ELSE count(DISTINCT x) END FROM unnest(amounts) x);

-- A measure that shares a target has the periods of the others' facts too.
CREATE FUNCTION expected_rollup(r request, last date DEFAULT NULL)
RETURNS TABLE (node_id int, kind int, period date, node_value numeric, child_value numeric, total_value numeric)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    step interval := CASE r.every WHEN 'quarter' THEN '3 months' ELSE '1 ' || r.every END;
    as_of text := CASE WHEN r.shape = 'fixed' THEN 'current'
                       ELSE coalesce(r.as_of, CASE WHEN r.over_time IN ('running', 'latest') THEN 'period_end' ELSE 'fact_time' END) END;
BEGIN
    RETURN QUERY
    WITH fact AS MATERIALIZED (
        SELECT a, CASE WHEN r.two_links THEN b END AS b, CASE WHEN r.eliminates THEN other END AS other, day,
               CASE WHEN r.merged THEN deal % 5 + 0.25 ELSE amount END AS amount, CASE WHEN r.grouped THEN kind END AS kind,
               CASE WHEN r.merged THEN deal ELSE n END AS identity, period_of(r, day, r.every) AS own_period,
               coalesce(CASE WHEN r.latest_per IS NOT NULL THEN entity WHEN r.grouped THEN kind END, 0) AS snapshot
        FROM posting WHERE day IS NOT NULL),
    periods AS MATERIALIZED (
        SELECT generate_series(min(own_period), coalesce(period_of(r, r.through, r.every), greatest(max(own_period), last))::timestamp,
                               step)::date AS period FROM fact
        UNION ALL SELECT NULL WHERE r.every IS NULL),
    covered AS MATERIALIZED (
        SELECT fact.*, period, CASE as_of WHEN 'fact_time' THEN day WHEN 'period_end' THEN (period + step)::date - 1 END AS tree
        FROM fact JOIN periods ON CASE r.over_time
            WHEN 'period' THEN own_period = period
            WHEN 'running' THEN own_period <= period
            WHEN 'year_to_date' THEN own_period <= period AND period_of(r, own_period, 'year') = period_of(r, period, 'year')
            WHEN 'latest' THEN day = (SELECT max(day) FROM fact f WHERE f.snapshot = fact.snapshot AND f.own_period <= period)
            ELSE true END),
    trees AS MATERIALIZED (SELECT DISTINCT tree FROM covered),
    reach AS MATERIALIZED (SELECT coalesce(tree, 'infinity') AS day, x.* FROM trees, reach_on(r, tree) x),
    keys AS MATERIALIZED (SELECT DISTINCT coalesce(tree, 'infinity') AS day, id, CASE WHEN r.by_code THEN code ELSE id END AS key FROM trees, rows_on(r, tree)),
    today AS MATERIALIZED (SELECT * FROM reach_on(r, NULL)),
    counted AS MATERIALIZED (
        SELECT above, kind, period, bool_or(above = node) AS is_own,
               CASE WHEN bool_and(NOT EXISTS (SELECT FROM reach o WHERE (o.day, o.node, o.above) = (reach.day, other, reach.above)))
                    THEN min(amount * CASE WHEN r.weighted THEN factor ELSE 1 END) END AS amount
        FROM covered JOIN keys ON keys.day = coalesce(tree, 'infinity') AND key IN (a, b) JOIN reach ON (reach.day, node) = (keys.day, id)
        GROUP BY above, kind, period, identity, CASE WHEN r.over_time = 'latest' THEN snapshot END),
    shown AS (
        SELECT today.above, kind, on_loop FROM counted JOIN today ON today.node = counted.above
        UNION SELECT above, NULL, on_loop FROM today WHERE r.every IS NULL AND NOT r.grouped)
    SELECT shown.above, shown.kind, periods.period, aggregate_of(r.aggregate, array_agg(amount) FILTER (WHERE is_own)),
           CASE WHEN NOT on_loop THEN aggregate_of(r.aggregate, array_agg(amount) FILTER (WHERE NOT is_own)) END,
           CASE WHEN NOT on_loop THEN aggregate_of(r.aggregate, array_agg(amount)) END
    FROM shown CROSS JOIN periods
         LEFT JOIN counted ON counted.above = shown.above AND (counted.kind, counted.period) IS NOT DISTINCT FROM (shown.kind, periods.period)
    GROUP BY shown.above, shown.kind, periods.period, on_loop;
END
$$;
