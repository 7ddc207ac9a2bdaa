-- What the SQL of a definition's formulas calls. A helper stands wherever plain SQL would have to
-- repeat an argument; the planner inlines it when that is cheap.

CREATE FUNCTION hierroll.formula_number(value text) RETURNS numeric
    AS 'MODULE_PATHNAME', 'hierroll_formula_number' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_number(text) IS 'for formulas: text as a number, or NULL';

CREATE FUNCTION hierroll.formula_number(value text, place text) RETURNS numeric
    AS 'MODULE_PATHNAME', 'hierroll_formula_number' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_number(text, text) IS 'for formulas: text as a number, or an error';

CREATE FUNCTION hierroll.formula_boolean(value text, place text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hierroll_formula_boolean' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_boolean IS 'for formulas: text as a boolean';

CREATE FUNCTION hierroll.formula_datetime(value text, pattern text, place text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_formula_datetime' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_datetime IS 'for formulas: text as a date-time, by a Java pattern';

CREATE FUNCTION hierroll.formula_text(value numeric, pattern text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_formula_number_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_text(numeric, text) IS 'for formulas: a number by a Java pattern';

CREATE FUNCTION hierroll.formula_fit(value numeric, below numeric, place text) RETURNS numeric
    AS 'MODULE_PATHNAME', 'hierroll_formula_fit_number' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_fit(numeric, numeric, text) IS 'for formulas: checks a declared length';

CREATE FUNCTION hierroll.formula_fit(value text, length integer, place text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_formula_fit_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_fit(text, integer, text) IS 'for formulas: checks a declared length';

CREATE FUNCTION hierroll.formula_index_of(value text, sought text, start integer, occurrence integer)
    RETURNS integer
    AS 'MODULE_PATHNAME', 'hierroll_formula_index_of' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_index_of IS 'for formulas: SAQL''s index_of';

CREATE FUNCTION hierroll.formula_ceiling(n numeric) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN n < 0 THEN floor(n) ELSE ceil(n) END;
COMMENT ON FUNCTION hierroll.formula_ceiling IS 'for formulas: rounds away from zero';

CREATE FUNCTION hierroll.formula_sqrt(n numeric) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN n >= 0 THEN sqrt(n) END;
COMMENT ON FUNCTION hierroll.formula_sqrt IS 'for formulas: a square root, or NULL';

CREATE FUNCTION hierroll.formula_log(base numeric, n numeric) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN n > 0 AND base > 0 AND base <> 1 THEN log(base, n) END;
COMMENT ON FUNCTION hierroll.formula_log IS 'for formulas: a logarithm, or NULL';

CREATE FUNCTION hierroll.formula_dpe_substr(value text, start integer, count integer) RETURNS text
    IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN count < 0 THEN left(value, 0)
                ELSE substr(value, CASE WHEN start < 0 THEN length(value) + start + 1
                                        WHEN start = 0 THEN 1 ELSE start END, count) END;
COMMENT ON FUNCTION hierroll.formula_dpe_substr IS 'for formulas: the Data Processing Engine''s SUBSTR';

CREATE FUNCTION hierroll.formula_saql_substr(value text, start integer, count integer) RETURNS text
    IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN count < 0 THEN NULL
                WHEN start > 0 THEN substr(value, start, count)
                WHEN start = 0 OR length(value) + start < 0 THEN left(value, 0 * count)
                ELSE substr(value, length(value) + start + 1, count) END;
COMMENT ON FUNCTION hierroll.formula_saql_substr IS 'for formulas: SAQL''s substr';

CREATE FUNCTION hierroll.formula_list(value text) RETURNS text[] IMMUTABLE PARALLEL SAFE
    RETURN regexp_split_to_array(nullif(btrim(value), ''), E'\\s*,\\s*');
COMMENT ON FUNCTION hierroll.formula_list IS 'for formulas: the members of a comma-separated list';

CREATE FUNCTION hierroll.formula_includes(value text, choices text[]) RETURNS boolean
    IMMUTABLE PARALLEL SAFE
    RETURN string_to_array(lower(value), ';') IS NOT NULL
       AND EXISTS (SELECT FROM unnest(choices) AS choice
                   WHERE string_to_array(lower(value), ';') @> string_to_array(lower(choice), ';'));
COMMENT ON FUNCTION hierroll.formula_includes IS 'for formulas: SOQL''s INCLUDES';

CREATE FUNCTION hierroll.formula_sequence(start numeric, stop numeric, step numeric) RETURNS text[]
    IMMUTABLE PARALLEL SAFE
    RETURN ARRAY(SELECT trim_scale(n)::text FROM generate_series(start, stop, nullif(step, 0)) AS n);
COMMENT ON FUNCTION hierroll.formula_sequence(numeric, numeric, numeric) IS 'for formulas: a run of numbers';

CREATE FUNCTION hierroll.formula_sequence(start timestamptz, stop timestamptz, days integer) RETURNS text[]
    STABLE PARALLEL SAFE
    RETURN ARRAY(SELECT to_char(day, 'YYYY-MM-DD')
                 FROM generate_series(date_trunc('day', start AT TIME ZONE 'UTC'),
                                      date_trunc('day', stop AT TIME ZONE 'UTC'),
                                      make_interval(days => nullif(days, 0))) AS day);
COMMENT ON FUNCTION hierroll.formula_sequence(timestamptz, timestamptz, integer)
    IS 'for formulas: a run of dates';

CREATE FUNCTION hierroll.formula_within(moment timestamptz, start timestamptz, after timestamptz)
    RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN moment >= start AND moment < after;
COMMENT ON FUNCTION hierroll.formula_within IS 'for formulas: whether a date lies in a range';

CREATE FUNCTION hierroll.formula_shift(moment timestamptz, count integer, months integer, seconds integer)
    RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN (moment AT TIME ZONE 'UTC' + count * make_interval(months => months, secs => seconds))
           AT TIME ZONE 'UTC';
COMMENT ON FUNCTION hierroll.formula_shift IS 'for formulas: a moment some units later';

CREATE FUNCTION hierroll.formula_months_between(earlier date, later date) RETURNS numeric
    IMMUTABLE PARALLEL SAFE
    RETURN trunc(12 * (extract(year FROM later) - extract(year FROM earlier))
                 + extract(month FROM later) - extract(month FROM earlier)
                 + CASE WHEN extract(day FROM greatest(earlier, later) + 1) = 1
                             AND (extract(day FROM least(earlier, later))
                                  > extract(day FROM greatest(earlier, later))) THEN 0
                        ELSE (extract(day FROM later) - extract(day FROM earlier)) / 31 END);
COMMENT ON FUNCTION hierroll.formula_months_between IS 'for formulas: whole months between two dates';
