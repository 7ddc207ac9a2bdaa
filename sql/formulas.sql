-- Every function and operator of DPE formulas and SAQL. Each case is "formula => value", with the
-- value worked out by hand; only the cases that differ are shown.
CREATE SCHEMA formulas;
SET search_path = formulas;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- 29 February 2024 was a Thursday. In UTC, s is on Sunday 31 December.
CREATE TABLE one AS
SELECT 'Héllo World' AS t, '12.5' AS digits, '' AS e, NULL::text AS nt, -2.5 AS n, 7 AS i, NULL::numeric AS nn,
       true AS b, date '2024-02-29' AS d, NULL::date AS nd, timestamptz '2024-01-01 01:30:05.25+02' AS s,
       timestamp '2024-06-01 00:00' AS naive, '{a,b,7}'::text[] AS m, '{}'::text[] AS nm, 0.1::float8 AS f,
       time '08:30' AS clock;

CREATE FUNCTION value_of(language text, expression text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF language = 'DPE' THEN
        PERFORM define(
            source('S', 'One', 't Text, digits Text, e Text, nt Text, n Numeric, i Numeric, nn Numeric, b Text,
                                d Date, nd Date, s DateTime, m MultiValue, nm MultiValue'),
            formula('F', 'S', VARIADIC '{}') + jsonb_build_object('expressionFields', jsonb_build_array(
                jsonb_build_object('alias', 'r', 'expression', expression))),
            formula('T', 'F', 'v Text {r}'), variable('Rate', 'Numeric', '0.2'), variable('Day', 'Date', '2024-03-01'));
    ELSE
        PERFORM flow(
            digest('S', 'One', 't, digits, e, nt, n, i, nn, b, d, nd, s, naive, m, nm, f, clock'),
            action('T', 'computeExpression', jsonb_build_object('source', 'S', 'computedFields', jsonb_build_array(
                jsonb_build_object('name', 'r', 'saqlExpression', expression),
                '{"name": "v", "type": "Text", "saqlExpression": "r"}'::jsonb))));
    END IF;
    RETURN rows_of('T', 'v');
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
\set ECHO none
CREATE TABLE cases (language text, expression text, expected text);
CREATE PROCEDURE add_cases(language text, lines text) BEGIN ATOMIC
    INSERT INTO cases SELECT language, split_part(line, ' => ', 1), replace(split_part(line, ' => ', 2), '(empty)', '')
    FROM string_to_table(trim(lines, E'\n'), E'\n') line;
END;

CALL add_cases('DPE', $$
1 + 2 * 3 - 4 / 8 => 6.5
(1 + 2) * -3 => -9
10 - 4 - 3 => 3
5--3 => 8
-2 ^ 2 + +1 => -3
{i} / 2 => 3.5
{i} % 4 => 3
1 / 0 => ~
ROUND(100000000000000000 / 3, 2) => 33333333333333333.33
0.1 + 0.2 == 0.3 => true
1.5e3 + .5 => 1500.5
2147483647 * {i} => 15032385529
{nn} + 1 => ~
{$Rate} * 50 => 10
{ i } + {!Rate} /* note */ => 7.2
"a" + "b" => ab
"a" + {nt} => ~
"a" & {nt} & 1 => a1
"it's \"q\" \\ \u00e9 \ud83d\ude00 \d" => it's "q" \ é 😀 \d
"'); DROP TABLE one; -- @1 %s $1" => '); DROP TABLE one; -- @1 %s $1
{n} < -2 && {n} <= -2.5 && {i} > 6.9 && {i} >= 7 && {i} != 8 && {i} <> 8 && {i} = 7 => true
true || false && false => true
!true || true => true
{nn} > 1 => ~
{nt} != "a" => ~
{nt} == null && {t} != NULL => true
{nd} == "" && {d} != "" && "" == "" => true
"B" < "a" => true
{t} == "héllo world" => false
{digits} > 9 => true
{digits} > "9" => false
{b} == "true" && {b} == true && {b} => true
{d} < {$Day} && {d} == "2024-2-29" && {d} < "2024-02-29T00:00:01Z" && {s} < {d} => true
{m} == "b" && {m} != "c" && ISNULL({nm}) && !ISNULL({m}) => true
{i} == SPLIT("1 7.0", " ") && {d} != SPLIT("2024-03-01", " ") && {i} > SPLIT("9 6", " ") => true
AND(true, true, false) => false
or (false, false, true) => true
NOT(false) && false => false
IF({i} > 5, "big", "small") => big
IF({nn} > 5, "big", "small") => small
IF(false, 1, NULL) => ~
IF(false, {d}, "") => ~
IF(true, 1, "none") => 1
IF(false, 1, "") + 1 => ~
CASE({i}, 1, "one", 7, "seven", "other") => seven
CASE({t}, "x", 1, 2) => 2
CASE({nt}, "x", 1) => ~
ISNULL({e}) && !ISNULL("") => true
ISNULL({nn}) => true
ISBLANK({e}) && ISBLANK({nt}) && ISBLANK({nd}) && !ISBLANK(0) && !ISBLANK(" ") => true
BLANKVALUE({e}, "x") & BLANKVALUE({nn}, 4) & BLANKVALUE("y", "z") => x4y
NULLVALUE("", "x") & NULLVALUE({nt}, "y") => y
COALESCE({nn}, NULL, 3) => 3
MIN(3, {n}, 10) & "|" & MAX(3, {nn}, 10) => -2.5|10
MIN({d}, {$Day}) & "|" & MAX("a", "B") => 2024-02-29|a
ABS({n}) & "|" & SIGN({n}) => 2.5|-1
CEIL(2.1) & "|" & CEIL(-2.1) & "|" & CEILING(-2.1) & "|" & CEILING(2) => 3|-3|-3|2
FLOOR(2.9) & "|" & FLOOR(-2.9) => 2|-2
ROUND({n}) & "|" & ROUND(1.005, 2) & "|" & ROUND(1250, -2) => -3|1.01|1300
TRUNC(-2.9) & "|" & TRUNC(1.239, 2) => -2|1.23
MOD(-7, 3) & "|" & MOD(5.5, 2) & "|" & MOD(1, 0) => -1|1.5|
ROUND(EXP(1), 6) & "|" & EXP(0) => 2.718282|1
POWER(10, -20) * POWER(10, 21) => 10
POWER(2, 10) & "|" & POWER(-2, 3) & "|" & POWER(9, 0.5) & "|" & POWER(-1, 0.5) & POWER(0, -1) => 1024|-8|3|
SQRT(6.25) & "|" & SQRT(-1) => 2.5|
LOG(1000) & "|" & LOG(2, 8) & "|" & LOG(0) => 3|3|
VALUE({digits}) * 2 => 25
VALUE({e}) => ~
TEXT(5.00) & TEXT(true) & TEXT({d}) => 5true2024-02-29
TEXT({s}) => 2023-12-31T23:30:05.250Z
concat("a", {nt}, 1, NULL, {m}) => a1a;b;7
LENGTH({t}) + LEN("ab") => 13
UPPER("aB") & LOWER("aB") & TRIM("  a b ") & TRIM("xax", "x") => ABaba ba
SUBSTITUTE("a\\b\\c", "\\", ";") => a;b;c
SUBSTR({t}, 2) => éllo World
SUBSTR({t}, 0, 3) & "|" & SUBSTR({t}, 1, 3) & "|" & SUBSTR({t}, -5, 2) => Hél|Hél|Wo
SUBSTR({t}, 50) & SUBSTR({t}, 1, -1) => (empty)
SUBSTR({nt}, 1) => ~
CONTAINS({t}, "lo W") && !CONTAINS({t}, "world") && !CONTAINS({t}, "%") => true
BEGINS({t}, "Hé") && !BEGINS({t}, "h") && ENDS({t}, "rld") && !ENDS({t}, "RLD") && ENDS({m}, "b") => true
LENGTH(UUID()) == 36 && UUID() != UUID() => true
SPLIT("a,b", ",") => a;b
SEQUENCE(1, 3) & "|" & SEQUENCE(10, 0, -5) => 1;2;3|10;5;0
SEQUENCE({d}, {$Day}) & "|" & SEQUENCE({d}, "2024-03-10", 7) => 2024-02-29;2024-03-01|2024-02-29;2024-03-07
EXPLODE(SPLIT("x y", " ")) => x  y
{d} + 1 => 2024-03-01
1 + {d} + (-2) - 1 => 2024-02-27
{s} + 0.5 => 2024-01-01T11:30:05.250Z
{s} - 100 => 2023-09-22T23:30:05.250Z
{$Day} - {d} => 1
DATETIMEVALUE("2024-02-29 18:00") - {d} => 0.75
DATEVALUE({s}) => 2023-12-31
DATEVALUE("2024-01-01T01:00:00+02:00") => 2023-12-31
DATEVALUE(TEXT({d})) => 2024-02-29
DATETIMEVALUE({d}) => 2024-02-29T00:00:00.000Z
DATE(2024, 2, 3) => 2024-02-03
TODAY() == DATEVALUE(NOW()) && NOW() > {s} => true
YEAR({s}) & "|" & MONTH({s}) & "|" & DAY({s}) & "|" & WEEKDAY({s}) & "|" & WEEKDAY({d}) => 2023|12|31|1|5
ADDDAYS({d}, 366) & "|" & ADDDAYS({s}, 100) => 2025-03-01|2024-04-09T23:30:05.250Z
ADDMONTHS({d}, 1) & "|" & ADDMONTHS({d}, 12) & "|" & ADDMONTHS({d} - 1, -1) => 2024-03-31|2025-02-28|2024-01-28
ADDMONTHS(DATE(2023, 1, 30), 1) & "|" & ADDMONTHS({s}, 4) => 2023-02-28|2024-04-30T23:30:05.250Z
DATEDIFF({d}, {s}) => 60
MONTHDIFF({d}, {s}) & MONTHDIFF("2024-03-14", "2024-01-15") & MONTHDIFF("2023-01-15", "2024-01-15") => 21-12
$$);

CALL add_cases('SAQL', $$
1 + 2 * 3 - 7 % 4 / 2; => 5.5
'n' * -i -- a note => 17.5
1 / (i - 7) => ~
f * 3 => 0.3
t + "!" + 1 => Héllo World!1
t + nt => ~
d + "-" + 'i' => 2024-02-29-7
digits + 1 => 13.5
digits + digits => 12.512.5
(digits + digits) / 5 => 5
(s_Year + s_Month) * 1 => 202312
(s_Month + "01") * 1 => 1201
s_Year + 1 => 2024
b + clock => true08:30:00.000Z
case when i < 0 then "a" when i > 0 then "b" else"c" end => b
CASE WHEN nn > 0 THEN 1 END => ~
case t when "x" then 1 when "Héllo World" then 2 else 3 end => 2
case i when 1 then "one" else "other" end => other
not i == 8 and !(t is null) && nt is null && t is not null => true
i == 8 or n != -2.5 || b == "false" => false
nt != "a" => ~
i in [1, 7] && t not in ["héllo world"] && digits in ["12.5"] && !(i in []) => true
nt in ["a", null] => true
t like "H_llo%" && t not like "h%" && "5%" like "5\%" && "a\\" like "a\\" => true
t matches "LO w" && !(t matches "l%") => true
t matches "" => ~
m == "a" && m != "c" && m in ["x", "b"] && m like "_" && m matches "A" => true
nm is null && m is not null && nm in [null] && nm != "a" => true
mv_to_string(m, ", ") => a, b, 7
coalesce(nt, e, "", "x") => (empty)
coalesce(nn, "0") + 1 => 1
coalesce(nn, "none") => none
"" + abs(n) + "|" + ceil(n) + "|" + floor(n) + "|" + round(n) + "|" + trunc(n) + "|" + sign(i) => 2.5|-2|-3|-3|-2|1
"" + round(1.25, 1) + "|" + sqrt(16) + "|" + log(2, 32) + "|" + power(i, 2) + "|" + exp(0) + "|" + mod(i, 5) => 1.3|4|5|49|1|2
string_to_number(" -1.5e1 ") => -15
coalesce(string_to_number(t), string_to_number("NaN"), string_to_number("0x10"), string_to_number("1,000")) => ~
number_to_string(1234567.005, "$#,##0.00") => $1,234,567.01
number_to_string(n, "#.##") + "|" + number_to_string(n, "0.00;(0.00)") + "|" + number_to_string(i, "000") => -2.5|(2.50)|007
number_to_string(0.256, "0.#%") + "|" + number_to_string(1.50) => 25.6%|1.5
len(t) => 11
upper("aB") + lower("aB") + trim(" a ") + ltrim(" b ") + rtrim(" c ") + ltrim("xdx", "x") + rtrim("xex", "x") => ABabab  cdxxe
replace(t, "l", "L") => HéLLo WorLd
substr(t, 2, 3) + "|" + substr(t, 7) + "|" + substr(t, -5, 3) => éll|World|Wor
substr(t, 0, 3) + substr(t, 12, 1) + substr(t, -12, 5) => (empty)
substr(t, 1, -1) => ~
substr(s, 1, 10) => 2023-12-31
"" + index_of(t, "l") + index_of(t, "L") + index_of(t, "l", 4) + index_of(t, "l", 1, 3) => 30410
index_of(t, "") => ~
starts_with(t, "Hé") && !starts_with(t, "hé") && ends_with(t, "WORLD") && !ends_with(t, "x") => true
coalesce(starts_with(t, ""), ends_with(t, "")) => ~
chr(ascii("A") + 1) => B
toDate(86400.5) => 1970-01-02T00:00:00.500Z
toDate("2024-02-29T10:11:12.013Z", "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'") => 2024-02-29T10:11:12.013Z
toDate("2024-02-29T10:11:12.013Z", "yyyy-MM-ddTHH:mm:ss.SSSZ") => 2024-02-29T10:11:12.013Z
toDate("2024-02-29 10:11", "yyyy-MM-dd'T'HH:mm:ss'Z'") => 2024-02-29T10:11:00.000Z
toDate("3/4/24 12:05 AM", "M/d/yy h:mm a") => 2024-03-04T00:05:00.000Z
toDate("Mon 04 March 2024 1 pm -0130", "EEE dd MMMM yyyy h a Z") => 2024-03-04T14:30:00.000Z
toDate("20240304", "yyyyMMdd") => 2024-03-04T00:00:00.000Z
toDate("2024-3-4 1:2:3", "yyyy-MM-dd HH:mm:ss") => 2024-03-04T01:02:03.000Z
toDate("2024-03-04T23:00:00-02:00", "yyyy-MM-dd") => 2024-03-05T00:00:00.000Z
toDate("2024-03-04", "yyyy-MM-dd HH:mm:ss.SSS XXX") => 2024-03-04T00:00:00.000Z
toDate("2024-03-04 01:05 PM", "yyyy-MM-dd hh:mm a") => 2024-03-04T13:05:00.000Z
toDate("2024-03-04 1305", "yyyy-MM-dd HHmm") => 2024-03-04T13:05:00.000Z
date_to_string(toDate("1 september 2024", "d MMMM yyyy"), "MMMM") + date_to_string(s, "MMMM") => SeptemberDecember
toDate(s, "yyyy-MM-dd") => 2023-12-31T00:00:00.000Z
toDate(naive) => 2024-06-01T00:00:00.000Z
toDate(e, "yyyy") => ~
date_to_string(s, "EEEE, MMM d ''yy 'at' h:mm:ss.SSS a") => Sunday, Dec 31 '23 at 11:30:05.250 PM
toString(d, "dd/MM/yyyy HH") + toString(i) => 29/02/2024 007
date_to_epoch(d) => 1709164800
"" + s_sec_epoch + "|" + s_day_epoch + "|" + 'd_day_epoch' => 1704065405|19722|19782
s_Year + s_Quarter + s_Month + s_Day + s_Hour + s_Minute + s_Second => 202341231233005
replace("ab", "", "x") => ~
index_of("", "i") => ~
case when d in [dateRange([0, 1, 1], [2030, 1, 1])] then "y" else "n" end => y
d_Month + "|" + d_Week + "|" + s_Week + "|" + d_Year_Fiscal => 02|09|53|2024
s_Year + 1 => 2024
date(d_Year, d_Month, d_Day) == d => true
"" + year(d) + month(d) + day(d) + "|" + day_in_week(d) + day_in_month(d) + day_in_year(d) + month_days(d) => 2024229|5296029
week_first_day(d) + "|" + week_last_day(d) + "|" + week_first_day(s) => 2024-02-25|2024-03-02|2023-12-31
month_first_day(d) + "|" + month_last_day(s) => 2024-02-01|2023-12-31
quarter_first_day(d) + "|" + quarter_last_day(d) => 2024-01-01|2024-03-31
year_first_day(d) + "|" + year_last_day(d) => 2024-01-01|2024-12-31
"" + daysBetween(s, d) + "|" + daysBetween(d, s) => 59|-59
"" + date_diff("year", s, d) + date_diff("quarter", s, d) + date_diff("month", s, d) + date_diff("week", s, d) => 1128
"" + date_diff("day", s, d) + "|" + date_diff("hour", s, d) + "|" + date_diff("minute", d, s) => 60|1417|-84990
date_diff("second", toDate(-1.5), toDate(10)) => 12
s == "2023-12-31T23:30:05.250Z" && d > s && d != "1970-1-1" => true
d in [dateRange([2024, 1, 1], [2024, 2, 29])] && d not in [dateRange([2024, 3, 1], [])] => true
s in [[2023, 12, 31]..[2023, 12, 31]] && s in [.."current day"] && !(s in ["1 day ago"..]) => true
now() in ["current day".."current day"] && now() in ["1 hour ago".."2 fiscal_years ahead"] => true
now() - 365 in ["365 days ago".."current day"] && now() - 366 not in ["365 days ago".."current day"] => true
now() + 1 not in ["1 month ago".."current day"] && now() + 1 in ["current day + 1 day".."1 day ahead"] => true
year_first_day(now()) - 1 in ["1 year ago".."1 year ago"] && year_first_day(now()) not in [.."1 year ago"] => true
$$);
\set ECHO all

CREATE VIEW differences AS
SELECT language, expression, expected, got FROM cases, value_of(language, expression) got WHERE got IS DISTINCT FROM expected;
SELECT language, count(*) FROM cases GROUP BY 1 ORDER BY 1;
TABLE differences;

-- No setting of the session changes a result, and no function or operator on its path is called.
CREATE FUNCTION upper(text) RETURNS text RETURN 'ours';
CREATE FUNCTION wrong(numeric, numeric) RETURNS numeric RETURN 0;
CREATE OPERATOR * (LEFTARG = numeric, RIGHTARG = numeric, FUNCTION = wrong);
BEGIN;
SET LOCAL search_path = formulas, pg_catalog;
SET LOCAL TimeZone = 'Pacific/Auckland';
SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL IntervalStyle = sql_standard;
SET LOCAL extra_float_digits = 3;
TABLE differences;
SET LOCAL standard_conforming_strings = off;
SELECT value_of('DPE', $$"\\'" & "a"$$), value_of('SAQL', $$"a\\b" like "a\\_" || "a\\b" like "a\\b"$$);
ROLLBACK;

-- Mistakes name the place.
SELECT value_of('DPE', mistake) FROM string_to_table($${i} +
IF({i} > 1, "a" "b")
"é" + Amount
"open
{open
1 /* open
(1
IF(true, 1)
{Missing} + 1
{$Missing}
{t} * 2
{i} + "x"
YEAR({i})
IF({i}, 1, 2)
IF(true, {d}, 1)
{d} > "2023-02-29"
VALUE({t})
DATEVALUE({t})
IF({t}, 1, 2)
LAG({i})
UPPER(EXPLODE({m}))
EVAL({t})$$, E'\n') mistake;
SELECT value_of('SAQL', mistake) FROM string_to_table($$case when i > 1 then 2
i = 1
i is 1
i not 1
'Missing_Year'
i_Year
[1, 2]
t * 2
d in ["last week".."current day"]
d in [dateRange([2024], [])]
date_diff("eon", d, s)
toDate(t, "yyyy-MM-dd Q")
toDate("31/02/2024", "dd/MM/yyyy")
shout(t)$$, E'\n') mistake;

-- A pattern that is not ISO's reads only its own form.
SELECT value_of('SAQL', 'toDate("2024-03-04 13:05", "yyyy-MM-dd HHmm")') LIKE '22007 %';

-- A no-break space is a space.
SELECT value_of('DPE', U&'1\00A0+\00A0{i}');

-- Declared lengths and decimals.
CREATE FUNCTION declared(type text, length int, decimals int, expression text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM define(source('S', 'One', 'n Numeric, t Text'), formula('F', 'S', VARIADIC '{}') + jsonb_build_object(
        'expressionFields', jsonb_build_object(
            'alias', 'r', 'dataType', type, 'length', length, 'decimalPlaces', decimals, 'expression', expression)));
    RETURN rows_of('F', 'r');
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
SELECT declared(type, length, decimals, expression) FROM (VALUES
    ('Numeric', 5, 2, '2 / 3'), ('Numeric', 1, 0, '{n}'), ('Numeric', 5, 2, '999.994'), ('Numeric', 5, 2, '-999.995'),
    ('Numeric', 2, 1, '1 < 2'), ('Numeric', 9, 2, '"1.5"'), ('Numeric', 9, 2, 'TODAY()'), ('Numeric', 9, -1, '1'),
    ('Text', 11, NULL, '{t}'), ('Text', 10, NULL, '{t}'), ('Text', 10, NULL, 'ISNULL({t})'),
    ('Text', 10, NULL, 'IF(true, "007", 5)'), ('Date', NULL, NULL, 'IF(true, "2024-03-01T23:00:00-02:00", TODAY())')
) v (type, length, decimals, expression);

-- The limits. A long run of ORs is not deep.
SELECT value_of('DPE', repeat('ABS(', 500) || '{n}' || repeat(')', 500));
SELECT value_of('DPE', repeat('(', 100000));
SELECT value_of('DPE', '{i}' || repeat('+1', 501));
SELECT value_of('SAQL', repeat('i == 1 || ', 5000) || 'i == 7');
SELECT value_of('SAQL', repeat(' ', 1024 * 1024) || '1');

SELECT value_of('SAQL', string_agg('f' || i, '||')) FROM generate_series(1, 20000) i;

-- Functions that need an argument twice do not double the SQL, or the plan, at each level.
SELECT value_of('DPE', repeat('CEIL(VALUE(BLANKVALUE(SUBSTR(', 100) || '{n}' || repeat(', 0, 9), "0")))', 100)),
       length(hierroll.definition_sql('d', 'T')) < 30000;

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA formulas CASCADE;
