-- What only the formulas of recipes call. As in Spark SQL, text that does not convert gives NULL.

CREATE FUNCTION hierroll.formula_boolean(value text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hierroll_formula_boolean' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_boolean(text) IS 'for formulas: text as a boolean, or NULL';

CREATE FUNCTION hierroll.formula_datetime(value text, pattern text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_formula_datetime' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_datetime(text, text) IS 'for formulas: text as a date-time by a Java pattern, or NULL';

CREATE FUNCTION hierroll.formula_cast_datetime(value text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'hierroll_formula_cast_datetime' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_cast_datetime(text) IS 'for formulas: text as a date-time, or NULL';

CREATE FUNCTION hierroll.formula_cast_datetime(value text, format text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN coalesce(hierroll.formula_cast_datetime(value), hierroll.formula_datetime(value, format));
COMMENT ON FUNCTION hierroll.formula_cast_datetime(text, text) IS 'for formulas: the same, for a field that has a format';

CREATE FUNCTION hierroll.formula_split(value text, regex text, place text) RETURNS text[]
    AS 'MODULE_PATHNAME', 'hierroll_placed_split' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_split IS 'for formulas: the texts between the matches of a regular expression';

CREATE FUNCTION hierroll.formula_matches(value text, regex text, place text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hierroll_placed_matches' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_matches IS 'for formulas: whether text matches a regular expression';

CREATE FUNCTION hierroll.formula_multiply(span interval, factor float8, place text) RETURNS interval
    AS 'MODULE_PATHNAME', 'hierroll_placed_multiply_interval' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.formula_multiply IS 'for formulas: an interval so many times';

CREATE FUNCTION hierroll.formula_text_after(value text, delimiter text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN substr(value, nullif(strpos(value, delimiter), 0) + length(delimiter));
COMMENT ON FUNCTION hierroll.formula_text_after IS 'for formulas: what follows the first delimiter, or NULL';

CREATE FUNCTION hierroll.formula_with_decimals(n numeric, decimals numeric) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN decimals BETWEEN 0 AND 500
                THEN hierroll.formula_text(n, '#,##0.' || repeat('0', trunc(least(decimals, 500))::integer)) END;
COMMENT ON FUNCTION hierroll.formula_with_decimals IS 'for formulas: a number with commas and so many decimals';

CREATE FUNCTION hierroll.formula_element(members text[], nth integer) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN members[CASE WHEN nth < 0 THEN cardinality(members) + nth + 1 ELSE nth END];
COMMENT ON FUNCTION hierroll.formula_element IS 'for formulas: a member, counted from the start or from the end';

-- The months are whole between equal days of the month, and between two last days.
CREATE FUNCTION hierroll.formula_fractional_months(later timestamp, earlier timestamp) RETURNS numeric
    IMMUTABLE PARALLEL SAFE
    RETURN trim_scale(round(
        12 * (extract(year FROM later) - extract(year FROM earlier))
        + extract(month FROM later) - extract(month FROM earlier)
        + CASE WHEN extract(day FROM later) = extract(day FROM earlier)
                    OR (extract(day FROM later::date + 1) = 1 AND extract(day FROM earlier::date + 1) = 1) THEN 0
               ELSE (floor(extract(epoch FROM later - date_trunc('month', later)))
                     - floor(extract(epoch FROM earlier - date_trunc('month', earlier)))) / (31 * 86400.0) END, 8));
COMMENT ON FUNCTION hierroll.formula_fractional_months IS 'for formulas: the months between two moments, in 31sts';

CREATE FUNCTION hierroll.formula_with_member(members text[], member text) RETURNS text[] IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN member IS NULL THEN members ELSE array_append(members, member) END;
COMMENT ON FUNCTION hierroll.formula_with_member IS 'for formulas: a step of formula_collect_list';

CREATE AGGREGATE hierroll.formula_collect_list(text) (
    SFUNC = hierroll.formula_with_member, STYPE = text[], INITCOND = '{}', PARALLEL = SAFE);
COMMENT ON AGGREGATE hierroll.formula_collect_list(text) IS 'for formulas: the values that are not NULL';

CREATE FUNCTION hierroll.formula_with_new_member(members text[], member text) RETURNS text[] IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN member IS NULL OR member = ANY (members) THEN members ELSE array_append(members, member) END;
COMMENT ON FUNCTION hierroll.formula_with_new_member IS 'for formulas: a step of formula_collect_set';

CREATE AGGREGATE hierroll.formula_collect_set(text) (
    SFUNC = hierroll.formula_with_new_member, STYPE = text[], INITCOND = '{}', PARALLEL = SAFE);
COMMENT ON AGGREGATE hierroll.formula_collect_set(text) IS 'for formulas: the different values, as they first came';
