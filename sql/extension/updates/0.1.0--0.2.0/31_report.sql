CREATE FUNCTION hierroll.unplaced(hierarchy text, measure_type text)
RETURNS TABLE (bucket text, value numeric, fact jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_unplaced' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.unplaced IS 'the facts of a measure that reach no root';

COMMENT ON FUNCTION hierroll.chart(text, text, text, integer, text[]) IS 'a stored measure as a chart in SVG';
COMMENT ON FUNCTION hierroll.chart(text, text, bigint, integer, text[]) IS 'a stored measure as a chart in SVG';
