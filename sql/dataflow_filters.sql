-- Compact, SOQL and structured filters. Each case has the rows that it must keep; only failures are shown.
CREATE SCHEMA dataflow_filters;
SET search_path = dataflow_filters;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

CREATE TABLE deal (id text, stage text, amount numeric, closed date, won boolean, tags text, owner_id text);
INSERT INTO deal VALUES
    ('a', 'Closed Won', 10, '2024-01-10', true, 'x;y', '005000000000aaa'), ('b', 'closed won', 20, '2023-02-10', false, 'y', '005000000000AAA'),
    ('c', 'Acme, Inc: 5%', 30, '2022-03-10', true, 'z;X', NULL), ('d', NULL, NULL, NULL, NULL, NULL, NULL),
    ('e', 'TODAY', 9, '2024-01-11', false, '', NULL);

CREATE FUNCTION kept(key text, filter text, object text DEFAULT 'Deal') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF key = 'filter' THEN
        PERFORM flow(digest('S', object, 'Id, Stage, Amount, Closed, Won'),
                     action('F', 'filter', jsonb_build_object('source', 'S', key, filter)));
    ELSE
        PERFORM flow(digest('F', object, 'Id', jsonb_build_object(
            key, CASE key WHEN 'filterConditions' THEN filter::jsonb ELSE to_jsonb(filter) END)));
    END IF;
    RETURN coalesce(replace(rows_of('F', 'Id'), ' ', ''), 'none');
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
CREATE FUNCTION failures(key text, cases text) RETURNS TABLE (filter text, got text) VOLATILE BEGIN ATOMIC
    SELECT line, got FROM string_to_table(trim(cases, E'\n'), E'\n') line, kept(key, split_part(line, ' => ', 1)) got
    WHERE got <> split_part(line, ' => ', 2);
END;

SELECT * FROM failures('filter', $$
Stage:EQ:Closed Won => a
Stage:EQ:Closed Won|closed won => ab
Stage:EQ:Acme, Inc: 5% => c
Stage:N:Closed Won => bcde
Stage:N:Closed Won|TODAY,Won:EQ:false => b
Won:EQ:true, Amount:EQ:10.0 => a
Amount:R:10:20 => ab
Amount:R:20 => bc
Amount:R::10 => ae
Closed_Year:R:2023 => abe
Closed:R:2023-01-01:2024-01-10 => ab
Closed_Month:EQ:01 => ae
Stage:EQ:x' OR true -- => none
$$);
SELECT kept('filter', mistake) FROM unnest('{Amount > 5, Amount:GT:5, Amount:R:, Amount:EQ:many, "Won:EQ:true,Nope:EQ:1"}'::text[]) mistake;

SELECT * FROM failures('complexFilterConditions', $$
Stage = 'CLOSED WON' => ab
stage != 'closed won' => cde
Stage = null => d
Tags != NULL and Tags != '' => abc
Amount >= 10 AND (Won = true OR Amount < -1) => ac
NOT Amount > 10 => ade
NOT (Stage LIKE 'closed%') AND Amount <= 30 => ce
Stage LIKE '%5\%' => c
Stage IN ('today', 'it\'s', null) => de
Amount NOT IN (10, 20) => cde
Closed = 2024-01-10 OR Closed < 2022-03-10T00:00:01+00:00 => ac
CALENDAR_YEAR(Closed) = 2024 AND DAY_IN_MONTH(Closed) = 11 => e
CALENDAR_MONTH(Closed) = 2 OR CALENDAR_QUARTER(DAY_ONLY(Closed)) = 2 => b
Tags INCLUDES ('x;y', 'z') => ac
Tags EXCLUDES ('x') => bde
OwnerId = '005000000000aaa' => a
$$);
SELECT kept('complexFilterConditions', mistake) FROM unnest(ARRAY[
    'Amount > 1; DROP TABLE deal', 'Id IN (SELECT Id FROM Deal)', 'Closed > LAST_N_EONS:2', 'Amount = TODAY', 'Stage IN (''a''']) mistake;

SELECT * FROM failures('filterConditions', $$
[{"field": "Stage", "operator": "=", "value": "CLOSED WON"}] => ab
[{"field": "Stage", "operator": "!=", "value": "today"}, {"field": "Amount", "operator": ">", "value": 10}] => bc
[{"field": "Stage", "operator": "=", "value": "TODAY", "isQuoted": true}] => e
[{"field": "Stage", "operator": "=", "value": "'Closed Won'", "isQuoted": true}] => ab
[{"field": "Stage", "operator": "!=", "value": "'Closed Won'", "isQuoted": true}] => cde
[{"field": "Stage", "operator": "=", "value": "'Closed Won'", "isQuoted": false}] => none
[{"field": "Stage", "operator": "IN", "value": "('Today','Acme, Inc: 5%')", "isQuoted": true}] => ce
[{"field": "Stage", "operator": "NOT IN", "value": ["'Today'", "'Closed Won'"], "isQuoted": true}] => cd
[{"field": "Stage", "operator": "IN", "value": "[\"Today\", \"x\"]"}] => e
[{"field": "Stage", "operator": "=", "value": "null", "isQuoted": true}] => d
[{"field": "CALENDAR_YEAR(Closed)", "operator": "<=", "value": "2023", "isQuoted": true}] => bc
[{"field": "WEEK_IN_MONTH(Closed)", "operator": "=", "value": "2"}] => abce
[{"field": "Closed", "operator": "<", "value": "TODAY", "isQuoted": false}] => abce
[{"field": "Stage", "operator": "=", "value": "null", "isQuoted": false}] => d
[{"field": "Won", "operator": "=", "value": true}, {"field": "Amount", "operator": "<=", "value": "10"}] => a
[{"field": "Stage", "operator": "LIKE", "value": "acme%"}] => c
[{"field": "Amount", "operator": "IN", "value": [9, 30]}] => ce
[{"field": "Id", "operator": "NOT IN", "list": ["a", "b"]}] => cde
[{"operator": "OR", "conditions": [{"field": "Amount", "operator": "<", "value": 10}, {"field": "Amount", "operator": ">=", "value": 30}]}] => ce
[{"operator": "NOT", "conditions": [{"field": "Amount", "operator": "<", "value": 20}]}] => bcd
$$);
SELECT kept('filterConditions', '[{"field": "Id", "operator": "NEAR", "value": "a"}]');
SELECT kept('filterConditions', '[{"field": "Id", "operator": "=", "value": ["a", "b"]}]');

-- SOQL's date literals, against date_trunc. The rows lie at each end of the range, and just outside.
CREATE TABLE moment (id text, at timestamptz);
CREATE FUNCTION edges(literal text, start timestamp, after timestamp) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM moment;
    INSERT INTO moment SELECT id, at AT TIME ZONE 'UTC' FROM (VALUES
        ('a', start - interval '1 ms'), ('b', start), ('c', after - interval '1 ms'), ('d', after)) v (id, at);
    RETURN (SELECT string_agg(kept('passthroughFilter', 'At ' || op || ' ' || literal, 'Moment'), ' ')
            FROM unnest('{=,!=,<,<=,>,>=}'::text[]) op);
END
$$;
SELECT edges(literal, origin + first * step, origin + after * step), count(*)
FROM (VALUES ('TODAY', 'day', 0, 1), ('yesterday', 'day', -1, 0), ('TOMORROW', 'day', 1, 2), ('LAST_N_DAYS:730', 'day', -730, 1),
             ('NEXT_N_DAYS:3', 'day', 1, 4), ('LAST_90_DAYS', 'day', -90, 1), ('N_DAYS_AGO:4', 'day', -4, -3),
             ('THIS_WEEK', 'week', 0, 1), ('LAST_N_WEEKS:2', 'week', -2, 0), ('LAST_N_MONTHS:18', 'month', -18, 0),
             ('NEXT_MONTH', 'month', 1, 2), ('LAST_QUARTER', 'quarter', -1, 0), ('NEXT_N_YEARS:2', 'year', 1, 3),
             ('THIS_FISCAL_YEAR', 'year', 0, 1)) v (literal, unit, first, after),
     LATERAL (SELECT make_interval(days => (unit = 'week')::int)) w (sunday),
     LATERAL (SELECT date_trunc(unit, now() AT TIME ZONE 'UTC' + sunday) - sunday,
                     replace('1 ' || unit, '1 quarter', '3 months')::interval) o (origin, step)
GROUP BY 1;

-- The same counting on a fixed day, with a fiscal year from November and weeks from Monday.
SELECT unit, hierroll.formula_period_start(unit, '2024-01-07 12:00Z', -1, 10, 1) AT TIME ZONE 'UTC'
FROM unnest('{fiscal_year,fiscal_quarter,year,week}'::text[]) unit;

-- A short id finds its long form, and keeps its case wherever it stands in a list.
UPDATE deal SET owner_id = '001A0000006Vm9rIAC' WHERE id = 'c';
SELECT * FROM failures('complexFilterConditions', $$
OwnerId = '001A0000006Vm9r' => c
OwnerId = '001a0000006Vm9r' => none
OwnerId != '001A0000006Vm9r' => abde
OwnerId IN ('005000000000aaa', '001A0000006Vm9rIAC') => ac
$$);

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA dataflow_filters CASCADE;
