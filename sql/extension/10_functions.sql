-- The set-returning functions. They evaluate users' expressions, so none is parallel safe; rollup
-- starts workers of its own.
--
-- The first parameter of an _as form has no name and no default, or PostgreSQL would resolve the
-- polymorphic result wrongly.

CREATE FUNCTION hierroll.flatten_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'hierroll_flatten_support_0_2' LANGUAGE c STRICT;
COMMENT ON FUNCTION hierroll.flatten_support IS 'internal: estimates the rows of flatten for the planner';

CREATE FUNCTION hierroll.flatten(
    nodes regclass, id text DEFAULT NULL, parent text DEFAULT NULL,
    include_self boolean DEFAULT false, root_first boolean DEFAULT false,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, root "any" DEFAULT NULL,
    valid_during text DEFAULT NULL)
RETURNS TABLE (node_id text, parent_id text, ancestors text[], path text, depth integer,
               root_id text, is_leaf boolean, status text)
AS 'MODULE_PATHNAME', 'hierroll_flatten_0_2' LANGUAGE c STABLE SUPPORT hierroll.flatten_support;
COMMENT ON FUNCTION hierroll.flatten IS 'each node with its ancestors, path, depth and root';

CREATE FUNCTION hierroll.flatten_as(
    anyelement, nodes regclass, id text DEFAULT NULL, parent text DEFAULT NULL,
    include_self boolean DEFAULT false, root_first boolean DEFAULT false,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, root "any" DEFAULT NULL,
    valid_during text DEFAULT NULL)
RETURNS TABLE (node_id anyelement, parent_id anyelement, ancestors anyarray, path text, depth integer,
               root_id anyelement, is_leaf boolean, status text)
AS 'MODULE_PATHNAME', 'hierroll_flatten_0_2' LANGUAGE c STABLE SUPPORT hierroll.flatten_support;
COMMENT ON FUNCTION hierroll.flatten_as IS 'flatten, with ids in the type of the first argument';

CREATE FUNCTION hierroll.ancestry_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'hierroll_ancestry_support_0_2' LANGUAGE c STRICT;
COMMENT ON FUNCTION hierroll.ancestry_support IS 'internal: estimates the rows of ancestry for the planner';

CREATE FUNCTION hierroll.ancestry(
    nodes regclass, id text DEFAULT NULL, parent text DEFAULT NULL,
    include_self boolean DEFAULT false, ancestor text DEFAULT NULL, descendant text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, valid_during text DEFAULT NULL)
RETURNS TABLE (ancestor_id text, descendant_id text, distance integer)
AS 'MODULE_PATHNAME', 'hierroll_ancestry_0_2' LANGUAGE c STABLE SUPPORT hierroll.ancestry_support;
COMMENT ON FUNCTION hierroll.ancestry IS 'each pair of ancestor and descendant, with the shortest distance';

CREATE FUNCTION hierroll.ancestry_as(
    anyelement, nodes regclass, id text DEFAULT NULL, parent text DEFAULT NULL,
    include_self boolean DEFAULT false, ancestor text DEFAULT NULL, descendant text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, valid_during text DEFAULT NULL)
RETURNS TABLE (ancestor_id anyelement, descendant_id anyelement, distance integer)
AS 'MODULE_PATHNAME', 'hierroll_ancestry_0_2' LANGUAGE c STABLE SUPPORT hierroll.ancestry_support;
COMMENT ON FUNCTION hierroll.ancestry_as IS 'ancestry, with ids in the type of the first argument';

CREATE FUNCTION hierroll.rollup_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'hierroll_rollup_support_0_2' LANGUAGE c STRICT;
COMMENT ON FUNCTION hierroll.rollup_support IS 'internal: estimates the rows of rollup for the planner';

CREATE FUNCTION hierroll.rollup(
    nodes regclass, facts regclass, value text DEFAULT NULL, links text DEFAULT NULL,
    id text DEFAULT NULL, parent text DEFAULT NULL, link_to text DEFAULT NULL,
    aggregate text DEFAULT 'sum', fact_filter text DEFAULT NULL, fact_id text DEFAULT NULL,
    group_by text DEFAULT NULL, weight text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false, unplaced text DEFAULT NULL,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, root "any" DEFAULT NULL,
    valid_during text DEFAULT NULL,
    fact_time text DEFAULT NULL, every text DEFAULT NULL, over_time text DEFAULT NULL,
    latest_per text DEFAULT NULL, fiscal_year_starts integer DEFAULT 1, through text DEFAULT NULL,
    as_of text DEFAULT NULL, counterparty text DEFAULT NULL)
RETURNS TABLE (node_id text, node_value numeric, child_value numeric, total_value numeric,
               status text, group_values text[])
AS 'MODULE_PATHNAME', 'hierroll_rollup_0_2' LANGUAGE c STABLE SUPPORT hierroll.rollup_support;
COMMENT ON FUNCTION hierroll.rollup IS 'each node''s own, child and total value, with each fact counted once';

CREATE FUNCTION hierroll.rollup_as(
    anyelement, nodes regclass, facts regclass, value text DEFAULT NULL, links text DEFAULT NULL,
    id text DEFAULT NULL, parent text DEFAULT NULL, link_to text DEFAULT NULL,
    aggregate text DEFAULT 'sum', fact_filter text DEFAULT NULL, fact_id text DEFAULT NULL,
    group_by text DEFAULT NULL, weight text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false, unplaced text DEFAULT NULL,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, root "any" DEFAULT NULL,
    valid_during text DEFAULT NULL,
    fact_time text DEFAULT NULL, every text DEFAULT NULL, over_time text DEFAULT NULL,
    latest_per text DEFAULT NULL, fiscal_year_starts integer DEFAULT 1, through text DEFAULT NULL,
    as_of text DEFAULT NULL, counterparty text DEFAULT NULL)
RETURNS TABLE (node_id anyelement, node_value numeric, child_value numeric, total_value numeric,
               status text, group_values text[])
AS 'MODULE_PATHNAME', 'hierroll_rollup_0_2' LANGUAGE c STABLE SUPPORT hierroll.rollup_support;
COMMENT ON FUNCTION hierroll.rollup_as IS 'rollup, with ids in the type of the first argument';

CREATE FUNCTION hierroll.problems(
    nodes regclass, id text DEFAULT NULL, parent text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, valid_during text DEFAULT NULL)
RETURNS TABLE (problem text, node_id text, detail text)
AS 'MODULE_PATHNAME', 'hierroll_problems_0_2' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION hierroll.problems IS 'each missing parent, loop, second parent and NULL id of a hierarchy';

