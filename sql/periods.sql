-- Rollups by period: worked examples, calendars, time zones and limits.
CREATE SCHEMA periods;
SET search_path = periods;
SET DateStyle = ISO;

CREATE TABLE account (id text PRIMARY KEY, parent_id text REFERENCES account);
INSERT INTO account VALUES ('Assets', NULL), ('Cash', 'Assets'), ('Land', 'Assets'), ('Unused', 'Assets');
CREATE TABLE entry (account_id text, amount numeric, day date, entity text);
INSERT INTO entry VALUES ('Cash', 100, '2025-01-05', 'FR'), ('Land', 500, '2025-01-31', 'DE'), ('Cash', 20, '2025-03-01', 'FR');

-- Each node with its totals, period after period.
CREATE FUNCTION totals(arguments text, facts text DEFAULT 'entry') RETURNS TABLE (node text, groups text[], first text, totals text)
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format($q$
        SELECT node_id, trim_array(group_values, 1), min(group_values[cardinality(group_values)]),
               string_agg(coalesce(total_value::text, '-'), ' ' ORDER BY group_values)
        FROM hierroll.rollup('account', %L, 'amount', 'account_id', fact_time => 'day', %s) GROUP BY 1, 2 ORDER BY 2, 1$q$, facts, arguments);
END
$$;

-- February has no entry, and still has rows. A node without any fact has none.
SELECT * FROM totals($$every => 'month'$$);
SELECT * FROM totals($$every => 'Month', over_time => 'running'$$);
SELECT * FROM totals($$every => 'month', aggregate => 'max'$$);
SELECT * FROM totals($$every => 'month', over_time => 'running', group_by => 'entity'$$);

-- A branch has the periods of the whole, also after its own last fact.
SELECT * FROM totals($$every => 'month', over_time => 'running', root => 'Land'$$);

-- A year that starts in March.
SELECT * FROM totals($$every => 'month', over_time => 'year_to_date', fiscal_year_starts => 3$$);
SELECT * FROM totals($$every => 'quarter', fiscal_year_starts => 3$$);
SELECT * FROM totals($$every => 'year', fiscal_year_starts => 3$$);

-- `through` keeps the whole of its period, however it is written.
SELECT * FROM totals($$every => 'month', over_time => 'running', through => '2025-05-01'$$) WHERE node = 'Assets'
UNION ALL SELECT * FROM totals($$every => 'month', through => '''2025-01-02'''$$) WHERE node = 'Assets'
UNION ALL SELECT * FROM totals($$every => 'month', through => 'timestamp ''2025-02-28 23:00'''$$) WHERE node = 'Assets'
UNION ALL SELECT * FROM totals($$every => 'month', through => '(SELECT min(day) - 31 FROM entry)'$$);

-- The week of 30 December belongs to 2024, so the year to date begins anew on 6 January.
CREATE TABLE weekly (LIKE entry);
INSERT INTO weekly VALUES ('Cash', 1, '2024-12-29'), ('Cash', 2, '2024-12-30'), ('Cash', 4, '2025-01-05'), ('Cash', 8, '2025-01-06');
SELECT * FROM totals($$every => 'week', over_time => 'year_to_date'$$, 'weekly') WHERE node = 'Cash';

-- Trial balances. FR's of March omits Land, which is then gone. DE's of January still holds, and its draft is replaced.
CREATE TABLE trial (LIKE entry);
INSERT INTO trial VALUES ('Cash', 10, '2025-01-31', 'FR'), ('Land', 50, '2025-01-31', 'FR'), ('Cash', 999, '2025-01-15', 'DE'),
                         ('Cash', 7, '2025-01-31', 'DE'), ('Cash', 12, '2025-03-31', 'FR');
SELECT * FROM totals($$every => 'month', over_time => 'latest', latest_per => 'entity'$$, 'trial');
SELECT * FROM totals($$every => 'month', over_time => 'latest'$$, 'trial');

-- A row without a link replaces DE's, also for a branch that the row is not in.
INSERT INTO trial VALUES (NULL, NULL, '2025-02-10', 'DE');
SELECT * FROM totals($$every => 'month', over_time => 'latest', latest_per => 'entity', root => 'Cash'$$, 'trial');

-- NaN lasts in a running sum, and goes with its snapshot.
INSERT INTO trial VALUES ('Land', 'NaN', '2025-01-31', 'DE');
SELECT * FROM totals($$every => 'month', over_time => 'latest', latest_per => 'entity'$$, 'trial') WHERE node = 'Land'
UNION ALL SELECT * FROM totals($$every => 'month', over_time => 'running'$$, 'trial') WHERE node = 'Land';

-- A fact_id counts in each of its periods, but only once in a running total.
CREATE VIEW visit AS SELECT account_id, 1 AS amount, day, entity FROM entry UNION ALL VALUES ('Land', 1, date '2025-02-01', 'FR');
SELECT * FROM totals($$every => 'month', fact_id => 'entity'$$, 'visit');
SELECT * FROM totals($$every => 'month', fact_id => 'entity', over_time => 'running'$$, 'visit');

-- Periods follow the time zone, as date_trunc does, also on the days when clocks are changed.
CREATE TABLE event AS
SELECT 'Cash' AS account_id, n AS amount, start + n * interval '20 minutes' AS day
FROM unnest('{2018-02-16 00:00Z,2018-03-24 00:00Z,2018-10-27 00:00Z,2018-11-03 00:00Z}'::timestamptz[]) start, generate_series(1, 250) n;
CREATE FUNCTION days_agree(zone text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('timezone', zone, true);
    RETURN ARRAY(SELECT (group_values[1]::date, total_value) FROM hierroll.rollup('account', 'event', 'amount', 'account_id', fact_time => 'day', every => 'day')
                 WHERE node_id = 'Cash' AND total_value > 0 ORDER BY 1)::text
         = ARRAY(SELECT (day::date, sum(amount)) FROM event GROUP BY day::date ORDER BY 1)::text;
END
$$;
SELECT zone, days_agree(zone) FROM unnest('{UTC,Europe/Berlin,America/Sao_Paulo,Asia/Kathmandu,Pacific/Kiritimati}'::text[]) zone;

-- Before our era, and around it.
CREATE TABLE ancient (LIKE entry);
INSERT INTO ancient VALUES ('Cash', 1, '0002-12-31 BC'), ('Cash', 2, '0001-06-01');
SELECT group_values, total_value FROM hierroll.rollup('account', 'ancient', 'amount', 'account_id', fact_time => 'day', every => 'year')
WHERE node_id = 'Cash';

-- A fact without a time counts nowhere, which is said even where unknown records are not.
INSERT INTO entry VALUES ('Cash', 3, NULL), (NULL, 4, NULL);
SELECT * FROM totals($$every => 'year', node_filter => 'true'$$) WHERE node = 'Assets';
\set SHOW_CONTEXT never
SELECT * FROM totals($$every => 'year', unplaced => 'error'$$);
DELETE FROM entry WHERE day IS NULL;

-- One mistyped year is refused under every kind of period.
INSERT INTO entry VALUES ('Land', 1, '0025-03-01');
SELECT * FROM totals($$every => 'day'$$);
SELECT * FROM totals($$every => 'year', over_time => 'latest'$$);
SELECT * FROM totals($$every => 'year', fact_filter => 'day > ''1900-01-01'''$$) WHERE node = 'Assets';
SET hierroll.max_periods = 25000;
SELECT first, length(totals) FROM totals($$every => 'year'$$) WHERE node = 'Assets';
RESET hierroll.max_periods;
UPDATE entry SET day = 'infinity' WHERE amount = 1;
SELECT * FROM totals($$every => 'month'$$);
SELECT * FROM totals($$every => 'month', through => '2025-03-31'$$) WHERE node = 'Assets';
DELETE FROM entry WHERE amount = 1;
SELECT * FROM totals($$every => 'month', through => '9999-12-31'$$);

-- Arguments.
SELECT * FROM hierroll.rollup('account', 'entry', 'amount', 'account_id', every => 'month');
SELECT * FROM hierroll.rollup('account', 'entry', 'amount', 'account_id', fact_time => 'entity');
CREATE VIEW keyed AS SELECT 'Cash' AS account_id, 1 AS amount, 20120229::bigint AS day, 201203 AS month;
SELECT * FROM hierroll.rollup('account', 'keyed', 'amount', 'account_id', fact_time => 'day');
SELECT * FROM hierroll.rollup('account', 'keyed', 'amount', 'account_id', fact_time => 'month');
SELECT group_values
FROM unnest(ARRAY['make_date(day::integer / 10000, day::integer / 100 % 100, day::integer % 100)', 'make_date(month / 100, month % 100, 1)']) hinted,
     hierroll.rollup('account', 'keyed', 'amount', 'account_id', fact_time => hinted, every => 'day', root => 'Cash');
DROP VIEW keyed;
SELECT * FROM totals($$every => 'month', through => 'max(day)'$$);
SELECT * FROM totals($$every => 'monthly'$$);
SELECT * FROM totals($$over_time => 'running'$$);
SELECT * FROM totals($$every => 'month', latest_per => 'entity'$$);
SELECT * FROM totals($$every => 'month', over_time => 'running', aggregate => 'avg'$$);
SELECT * FROM totals($$every => 'month', fiscal_year_starts => 13$$);
SELECT * FROM totals($$every => 'month', through => '2025'$$);
SELECT * FROM totals($$every => 'month', through => 'NULL::date'$$);
SELECT * FROM totals($$every => 'month', through => 'clock_timestamp()'$$);
SELECT * FROM totals($$every => 'month', as_of => 'period_end'$$);

SET client_min_messages = warning;
DROP SCHEMA periods CASCADE;
