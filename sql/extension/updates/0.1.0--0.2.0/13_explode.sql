
-- The estimate is that of flatten with a root.
CREATE FUNCTION hierroll.explode(
    nodes regclass, root "any", weight text DEFAULT NULL, id text DEFAULT NULL, parent text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, valid_during text DEFAULT NULL)
RETURNS TABLE (node_id text, quantity numeric, is_leaf boolean)
AS 'MODULE_PATHNAME', 'hierroll_explode' LANGUAGE c STABLE SUPPORT hierroll.flatten_support;
COMMENT ON FUNCTION hierroll.explode IS 'each node at or below a root, with how much of it the root holds over all routes';

CREATE FUNCTION hierroll.explode_as(
    anyelement, nodes regclass, root "any", weight text DEFAULT NULL, id text DEFAULT NULL, parent text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT '/', node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL, valid_during text DEFAULT NULL)
RETURNS TABLE (node_id anyelement, quantity numeric, is_leaf boolean)
AS 'MODULE_PATHNAME', 'hierroll_explode' LANGUAGE c STABLE SUPPORT hierroll.flatten_support;
COMMENT ON FUNCTION hierroll.explode_as IS 'explode, with ids in the type of the first argument';
