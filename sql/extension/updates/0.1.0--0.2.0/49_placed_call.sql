-- Users may have views on these, made from the SQL of a definition.
CALL hierroll.append_arguments('hierroll.formula_text(timestamptz, text)'::pg_catalog.regprocedure, $$place text DEFAULT 'in a formula'$$);
CALL hierroll.append_arguments('hierroll.formula_date_diff', $$place text DEFAULT 'in a formula'$$);
CALL hierroll.append_arguments('hierroll.formula_period_start', $$place text DEFAULT 'in a formula'$$);
CALL hierroll.append_arguments('hierroll.formula_week', $$place text DEFAULT 'in a formula'$$);
CALL hierroll.append_arguments('hierroll.formula_power', $$place text DEFAULT 'in a formula'$$);
CALL hierroll.append_arguments('hierroll.formula_add_months', $$place text DEFAULT 'in a formula'$$);

-- What formulas call for record ids, and in place of the functions that can refuse a value. The errors of
-- these name the place in the document.

CREATE FUNCTION hierroll.formula_long_id(value text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_formula_long_id' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_long_id(text) IS 'for formulas: the long form of a short id, or the same text';

CREATE FUNCTION hierroll.formula_short_id(value text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_formula_short_id' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_short_id(text) IS 'for writebacks: the short form of a long id, or the same text';

CREATE FUNCTION hierroll.formula_id_forms(texts text[]) RETURNS text[]
    AS 'MODULE_PATHNAME', 'hierroll_formula_id_forms' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_id_forms(text[]) IS 'for formulas: the texts, with both forms of each id';

CREATE FUNCTION hierroll.formula_date(year integer, month integer, day integer, place text) RETURNS date
    AS 'MODULE_PATHNAME', 'hierroll_placed_date' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_date(integer, integer, integer, text) IS 'for formulas: a date from its parts';

CREATE FUNCTION hierroll.formula_integer(n numeric, place text) RETURNS integer
    AS 'MODULE_PATHNAME', 'hierroll_placed_numeric_integer' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_integer(numeric, text) IS 'for formulas: a number as an integer';

CREATE FUNCTION hierroll.formula_integer(n bigint, place text) RETURNS integer
    AS 'MODULE_PATHNAME', 'hierroll_placed_bigint_integer' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_integer(bigint, text) IS 'for formulas: a number as an integer';

CREATE FUNCTION hierroll.formula_chr(code integer, place text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_placed_chr' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_chr(integer, text) IS 'for formulas: the character of a code';

CREATE FUNCTION hierroll.formula_exp(n numeric, place text) RETURNS numeric
    AS 'MODULE_PATHNAME', 'hierroll_placed_exp' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_exp(numeric, text) IS 'for formulas: a power of e';

CREATE FUNCTION hierroll.formula_raise(base numeric, n numeric, place text) RETURNS numeric
    AS 'MODULE_PATHNAME', 'hierroll_placed_power' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_raise(numeric, numeric, text) IS 'for formulas: a power';

CREATE FUNCTION hierroll.formula_from_epoch(seconds float8, place text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_placed_from_epoch' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_from_epoch(float8, text) IS 'for formulas: seconds since 1970 as a date-time';

CREATE FUNCTION hierroll.formula_add(day date, days integer, place text) RETURNS date
    AS 'MODULE_PATHNAME', 'hierroll_placed_add_days' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_add(date, integer, text) IS 'for formulas: a date some days later';

CREATE FUNCTION hierroll.formula_add(moment timestamp, span interval, place text) RETURNS timestamp
    AS 'MODULE_PATHNAME', 'hierroll_placed_add_interval' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_add(timestamp, interval, text) IS 'for formulas: a later moment';

CREATE FUNCTION hierroll.formula_add(moment timestamptz, span interval, place text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_placed_add_interval' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_add(timestamptz, interval, text) IS 'for formulas: a later moment, on UTC''s calendar';

CREATE FUNCTION hierroll.formula_add(moment timestamptz, days numeric, place text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_placed_add_fractional_days' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_add(timestamptz, numeric, text) IS 'for formulas: a moment some days later';

CREATE OR REPLACE FUNCTION hierroll.formula_period_start(unit text, moment timestamptz, periods_later integer,
                                              fiscal_month_offset integer, first_day_of_week integer, place text DEFAULT 'in a formula')
    RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_placed_period_start' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_period_start(text, timestamptz, integer, integer, integer, text)
    IS 'for formulas: one end of a relative date range';

CREATE FUNCTION hierroll.formula_days_between(later date, earlier date, place text) RETURNS integer
    AS 'MODULE_PATHNAME', 'hierroll_placed_days_between' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_days_between(date, date, text) IS 'for formulas: the days between two dates';

CREATE OR REPLACE FUNCTION hierroll.formula_date_diff(unit text, earlier timestamptz, later timestamptz, place text DEFAULT 'in a formula')
    RETURNS bigint
    AS 'MODULE_PATHNAME', 'hierroll_placed_date_diff' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_date_diff(text, timestamptz, timestamptz, text) IS 'for formulas: the starts of a unit between two moments';

CREATE OR REPLACE FUNCTION hierroll.formula_text(value timestamptz, pattern text, place text DEFAULT 'in a formula')
    RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_placed_date_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_text(timestamptz, text, text) IS 'for formulas: a date by a Java pattern';

CREATE OR REPLACE FUNCTION hierroll.formula_week(moment timestamptz, fiscal_month_offset integer, first_day_of_week integer, place text DEFAULT 'in a formula')
    RETURNS integer
    AS 'MODULE_PATHNAME', 'hierroll_placed_week' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_week(timestamptz, integer, integer, text) IS 'for formulas: the week of the year';

-- PostgreSQL 15 keeps only as many decimals as the base has, or 16.
CREATE OR REPLACE FUNCTION hierroll.formula_power(base numeric, n numeric, place text DEFAULT 'in a formula')
    RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN base > 0 OR (base = 0 AND n >= 0) OR (base < 0 AND n = trunc(n))
                THEN hierroll.formula_raise(base + 0e-40, n, place) END;
COMMENT ON FUNCTION hierroll.formula_power(numeric, numeric, text) IS 'for formulas: a power, or NULL';

CREATE OR REPLACE FUNCTION hierroll.formula_add_months(moment timestamp, months integer, place text DEFAULT 'in a formula')
    RETURNS timestamp
    IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN extract(day FROM moment + interval '1 day') = 1
                THEN hierroll.formula_add(moment + interval '1 day', make_interval(months => months, days => -1), place)
                ELSE hierroll.formula_add(moment, make_interval(months => months), place) END;
COMMENT ON FUNCTION hierroll.formula_add_months(timestamp, integer, text) IS 'for formulas: a month''s last day stays the last';

CREATE FUNCTION hierroll.formula_stored(value text, column_type regtype, typmod integer, place text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_placed_stored_text' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_stored(text, regtype, integer, text) IS 'for writebacks: checks that a column can hold the value';

CREATE FUNCTION hierroll.formula_stored(value numeric, column_type regtype, typmod integer, place text) RETURNS numeric
    AS 'MODULE_PATHNAME', 'hierroll_placed_stored_number' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_stored(numeric, regtype, integer, text) IS 'for writebacks: checks that a column can hold the value';
