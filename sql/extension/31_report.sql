
-- Reports on stored hierarchies. Each that takes a node has one form for text and one for bigint.

CREATE FUNCTION hierroll.is_ancestor(
    hierarchy text, ancestor anycompatible, descendant anycompatible, include_self boolean DEFAULT false)
RETURNS boolean
    AS 'MODULE_PATHNAME', 'hierroll_is_ancestor' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION hierroll.is_ancestor IS 'whether one node was above another at the last refresh';

CREATE FUNCTION hierroll.tree(
    hierarchy text, measure_type text, root text DEFAULT NULL, max_depth integer DEFAULT NULL,
    group_values text[] DEFAULT NULL)
RETURNS TABLE (node text, node_value numeric, child_value numeric, total_value numeric, bar text)
    AS 'MODULE_PATHNAME', 'hierroll_tree_0_2' LANGUAGE c STABLE;
CREATE FUNCTION hierroll.tree(
    hierarchy text, measure_type text, root bigint, max_depth integer DEFAULT NULL,
    group_values text[] DEFAULT NULL)
RETURNS TABLE (node text, node_value numeric, child_value numeric, total_value numeric, bar text)
    AS 'MODULE_PATHNAME', 'hierroll_tree_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.tree(text, text, text, integer, text[]) IS 'a stored measure as an indented tree with bars';
COMMENT ON FUNCTION hierroll.tree(text, text, bigint, integer, text[]) IS 'a stored measure as an indented tree with bars';

CREATE FUNCTION hierroll.chart(
    hierarchy text, measure_type text, root text DEFAULT NULL, max_depth integer DEFAULT NULL,
    group_values text[] DEFAULT NULL)
RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_chart_0_2' LANGUAGE c STABLE;
CREATE FUNCTION hierroll.chart(
    hierarchy text, measure_type text, root bigint, max_depth integer DEFAULT NULL,
    group_values text[] DEFAULT NULL)
RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_chart_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.chart(text, text, text, integer, text[]) IS 'a stored measure as a chart in SVG';
COMMENT ON FUNCTION hierroll.chart(text, text, bigint, integer, text[]) IS 'a stored measure as a chart in SVG';

CREATE FUNCTION hierroll.reconcile(hierarchy text, measure_type text, group_values text[] DEFAULT NULL)
RETURNS TABLE (bucket text, facts bigint, value numeric)
    AS 'MODULE_PATHNAME', 'hierroll_reconcile_0_2' LANGUAGE c STABLE ROWS 5;
COMMENT ON FUNCTION hierroll.reconcile IS 'how many of a measure''s facts reach a root, and why the others do not';

CREATE FUNCTION hierroll.unplaced(hierarchy text, measure_type text)
RETURNS TABLE (bucket text, value numeric, fact jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_unplaced' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.unplaced IS 'the facts of a measure that reach no root';

CREATE FUNCTION hierroll.drill(hierarchy text, measure_type text, node_id text, group_values text[] DEFAULT NULL)
RETURNS TABLE (contribution text, value numeric, fact jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_drill_0_2' LANGUAGE c STABLE;
CREATE FUNCTION hierroll.drill(hierarchy text, measure_type text, node_id bigint, group_values text[] DEFAULT NULL)
RETURNS TABLE (contribution text, value numeric, fact jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_drill_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.drill(text, text, text, text[]) IS 'the facts behind one node''s total';
COMMENT ON FUNCTION hierroll.drill(text, text, bigint, text[]) IS 'the facts behind one node''s total';
