CREATE FUNCTION hierroll.live_total(hierarchy text, measure_type text, node_id text, group_values text[] DEFAULT NULL)
RETURNS TABLE (node_value numeric, child_value numeric, total_value numeric)
    AS 'MODULE_PATHNAME', 'hierroll_live_total' LANGUAGE c STABLE ROWS 1 COST 10000;
CREATE FUNCTION hierroll.live_total(hierarchy text, measure_type text, node_id bigint, group_values text[] DEFAULT NULL)
RETURNS TABLE (node_value numeric, child_value numeric, total_value numeric)
    AS 'MODULE_PATHNAME', 'hierroll_live_total' LANGUAGE c STABLE ROWS 1 COST 10000;
COMMENT ON FUNCTION hierroll.live_total(text, text, text, text[]) IS 'one node''s values, as a refresh would store them now';
COMMENT ON FUNCTION hierroll.live_total(text, text, bigint, text[]) IS 'one node''s values, as a refresh would store them now';

