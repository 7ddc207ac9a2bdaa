-- The formulas of recipes. Each case has its answer, worked out by Spark SQL's rules.
CREATE SCHEMA recipe_formulas;
SET search_path = recipe_formulas;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/recipe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on

CREATE TABLE one (t text, digits text, n numeric, i int, d date, s timestamptz, m text[], flag boolean, nothing text, "Interval" int);
INSERT INTO one VALUES ('Hello, World', '12', -2.5, 7, '2024-01-31', '2024-03-10 22:30:15.25+00', '{a,b,c}', true, NULL, 5);
SET timezone = 'Asia/Tokyo';

CREATE FUNCTION value_of(expression text, type text DEFAULT 'TEXT', more jsonb DEFAULT '{}') RETURNS text VOLATILE
RETURN gives('V', load('L', 'One', 't digits n i d s m flag nothing Interval'), computed('X', 'L', 'V', type, expression, more));

-- Each line is a formula, an arrow and the answer, where ~ is NULL. Lists the ones that give another.
CREATE FUNCTION check_all(lines text) RETURNS SETOF text VOLATILE
BEGIN ATOMIC
    WITH tried AS (SELECT line, value_of(split_part(line, ' => ', 1)) AS got
                   FROM string_to_table(trim(lines, E'\n'), E'\n') line)
    SELECT line || ' but gave ' || coalesce(got, 'no row') FROM tried WHERE got IS DISTINCT FROM split_part(line, ' => ', 2)
    UNION ALL SELECT count(*) || ' tried' FROM tried;
END;

-- Quotes, operators and NULL.
SELECT check_all($$
"t" || '-' || "-" || 'it\'s' /* note */ => Hello, World--it's
'a' || nothing => ~
concat('a', i, d, true) => a72024-01-31true
concat('a', null) => ~
'1' + digits => 13
t + 1 => ~
'x' * 2 => ~
i / 2 => 3.5
i / 0 => ~
-i % 4 => -3
1 + 2 || 3 => 33
nothing = null => ~
t != null => ~
nothing is null and t is not null => true
i in (1, '7') => true
i not in (1, null) => ~
t in ('hello, world') => false
i between 7 and 8 and i not between 1 and 6 => true
!(i > 1) or not flag => false
digits > 9 => true
digits > '9' => false
t > 9 => ~
i = 'seven' => ~
flag = true and flag = 'true' => true
d > '0' => ~
d < s and d = '2024-1-31' => true
t like 'H_llo%' => true
case i when 1 then 'one' when 7 then 'seven' end => seven
case when flag then n else 'none' end => -2.5
if(nothing = 'a', 1, 2) => 2
coalesce(nothing, null, 'x') => x
Interval + Interval - 1 => 9
$$);

-- Text and numbers.
SELECT check_all($$
substr(t, 1, 5) || substr(t, 0, 1) || substr(t, -5) || substr(t, -5, 2) => HelloHWorldWo
substr(20240131, 5, 2) => 01
string(n) || ' ' || string(d) || ' ' || string(s) => -2.5 2024-01-31 2024-03-10 22:30:15.25
contains(t, 'World') and not contains(t, 'world') => true
STARTSWITH(t, 'He') and endsWith(t, 'ld') and not endsWith(t, 'LD') => true
replace(t, 'l', 'L') || replace(t, '', 'x') => HeLLo, WorLdHello, World
char_length(t) => 12
upper(t) || lower(t) => HELLO, WORLDhello, world
ltrim('00120', '0') || rtrim('00120', '0') || trim('  a ') || ltrim(' b') || rtrim('c ') => 1200012abc
instr(t, 'o') || instr(t, 'z') => 50
format_number(i, '00') || ' ' || format_number(1234567.891, 2) || ' ' || format_number(1234.6, 0) => 07 1,234,567.89 1,235
round(n) || ' ' || round(1.005, 2) || ' ' || round(digits, -1) => -3 1.01 10
floor(n) || ' ' || ceiling(n) || ' ' || abs(n) => -3 -2 2.5
$$);

-- Dates. 31 January 2024 is a Wednesday, and 10 March a Sunday.
SELECT check_all($$
year(s) || '/' || month(s) || '/' || day(s) || ' Q' || quarter(s) => 2024/3/10 Q1
year('2024-1-5') || ' ' || dayofweek(d) || dayofweek(s) => 2024 41
year('soon') => ~
datediff(s, d) => 39
datediff('2024-01-01 00:00:01', '2023-12-31 23:59:59') => 1
datediff(now(), current_date()) || datediff(current_timestamp(), current_date) => 00
fiscalYear(d) || ' ' || fiscalYear('2024-07-01') || ' ' || fiscalMonth(d) || ' ' || fiscalWeek('2024-07-07') => 2024 2025 7 2
to_date('2024-1-5') || ' ' || to_date('2024-02') || ' ' || to_date(s, 'MM/dd/yyyy') => 2024-01-05 2024-02-01 2024-03-10
to_date('31/01/2024', 'dd/MM/yyyy') || ' ' || to_date(20240229, 'yyyyMMdd') => 2024-01-31 2024-02-29
to_date('2024-02-30') => ~
to_date('2024-01-31', 'dd/MM/yyyy') => ~
to_timestamp(86400) || ' ' || to_timestamp(d, 'yyyy') => 1970-01-02 00:00:00 2024-01-31 00:00:00
to_timestamp('1/2/2024 3:04 PM', 'M/d/yyyy h:mm a') => 2024-01-02 15:04:00
to_unix_timestamp(d) || ' ' || to_unix_timestamp('02.01.1970', 'dd.MM.yyyy') => 1706659200 86400
from_unixtime(90061) || ' ' || from_unixtime(0, 'yyyy') => 1970-01-02 01:01:01 1970
date_format(s, 'EEE d MMMM yy HH:mm') => Sun 10 March 24 22:30
weekofyear('2021-01-03') || ' ' || weekofyear(d) => 53 5
months_between('1997-02-28 10:30:00', '1996-10-30') => 3.94959677
months_between('2024-02-29', d) || ' ' || months_between('2024-01-15', '2024-03-15 10:00:00') => 1 -2
date_add(d, 30) || ' ' || add_months(d, 1) || ' ' || add_months('2024-02-29', 1) => 2024-03-01 2024-02-29 2024-03-29
d + INTERVAL 1 MONTH => 2024-02-29
d - interval 1 year 2 days => 2023-01-29
s - INTERVAL 23 hour => 2024-03-09 23:30:15.25
d + INTERVAL -1 DAY + 2 => 2024-02-01
$$);

-- Multi-values.
SELECT check_all($$
string(m) || array_join(m, '-') => [a, b, c]a-b-c
array_join(array('x', null, i), '') => x7
array_contains(m, 'b') and not array_contains(m, 'B') and array_contains('p;q', 'q') => true
string(split('a1b22c', '[0-9]+')) || size(split('a,,', ',')) => [a, b, c]3
element_at(m, 1) || element_at(m, -1) => ac
element_at(m, 4) => ~
size(m) || ' ' || size(null) || ' ' || size(array()) => 3 -1 0
size(concat(m, m)) => 6
$$);

-- The result is cast to the field's type, and the default stands in for NULL.
SET timezone = 'UTC';
SELECT value_of('i / 3', 'NUMBER', '{"scale": 2, "precision": 2}') AS "2.33", value_of('t', 'NUMBER', '{"defaultValue": "0"}') AS "0",
       value_of('t', 'TEXT', '{"precision": 3}') AS "whole", value_of('nothing', 'NUMBER', '{"defaultValue": "N/A"}') AS "~";
SELECT value_of('s', 'DATE_ONLY', '{"format": "dd/MM/yyyy"}'), value_of($$'05/01/2024'$$, 'DATE_ONLY', '{"format": "dd/MM/yyyy"}'),
       value_of('nothing', 'DATETIME', '{"format": "MM/dd/yyyy", "defaultValue": "3000-01-01T00:00:00.000Z"}'),
       value_of($$'x'$$, 'MULTIVALUE');

-- Mistakes name their place.
SELECT value_of(expression) FROM unnest(ARRAY[
    'Missing', 'i in 1', 'i between 1', 'substr(t)', 'soundex(t)', 'lag(t)', 'd * 2', $$split(t, '(')$$,
    'd + INTERVAL 999999999 YEAR']) expression;

-- Windows. NULL sorts first; rows that tie have one sum, rank and collection.
CREATE TABLE sale (id int, shop text, day int, amount numeric, tag text);
INSERT INTO sale VALUES (1, 'a', NULL, 1, 'x'), (2, 'a', 1, 10, NULL), (3, 'a', 2, 100, 'y'), (4, 'a', 2, 1000, 'y'), (5, 'b', 1, 5, 'z');
CREATE FUNCTION over_rows(expression text, direction text DEFAULT 'ASC') RETURNS text VOLATILE
RETURN gives('id V', load('L', 'Sale', 'id shop day amount tag'), step('X', 'computeRelative', 'L', jsonb_build_object(
    'partitionBy', ARRAY['shop'], 'orderBy', jsonb_build_array(jsonb_build_object('fieldName', 'day', 'direction', direction)),
    'fields', jsonb_build_array(jsonb_build_object('name', 'V', 'type', 'TEXT', 'formulaExpression', expression)))));
SELECT expression, over_rows(expression) FROM unnest(ARRAY[
    'row_number()', 'rank() || dense_rank()', 'sum(amount)', 'current(amount) - lag(amount)', 'lead(id)',
    $$first_value(id) || '-' || last_value(id)$$, 'collect_list(tag)', $$array_join(collect_set(tag), '+')$$]) expression;
SELECT over_rows('rank()', 'DESC');

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA recipe_formulas CASCADE;
