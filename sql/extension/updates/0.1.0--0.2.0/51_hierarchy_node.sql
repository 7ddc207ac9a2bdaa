DROP FUNCTION hierroll.node_paths, hierroll.node_totals;

CREATE TYPE hierroll.node_input AS (id text, parent text, weight numeric, amounts numeric[]);
COMMENT ON TYPE hierroll.node_input IS 'internal: a row that a hierarchy node of a definition reads';

CREATE TYPE hierroll.node_result AS (path text, ancestors text[], totals numeric[]);
COMMENT ON TYPE hierroll.node_result IS 'internal: what a hierarchy node of a definition adds to a row';

CREATE FUNCTION hierroll.node_results(input hierroll.node_input, node text, aggregates text[], several_parents boolean,
                                      separator text, leading_separator boolean, include_self boolean)
    RETURNS hierroll.node_result
    AS 'MODULE_PATHNAME', 'hierroll_node_results' LANGUAGE c WINDOW STABLE;
COMMENT ON FUNCTION hierroll.node_results IS 'internal: flatten and rollup for a node of a definition';

