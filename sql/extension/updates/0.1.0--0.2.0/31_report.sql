CREATE FUNCTION hierroll.unplaced(hierarchy text, measure_type text)
RETURNS TABLE (bucket text, value numeric, fact jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_unplaced' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.unplaced IS 'the facts of a measure that reach no root';

