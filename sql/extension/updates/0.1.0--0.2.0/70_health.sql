CREATE FUNCTION hierroll.object_health(name text)
    RETURNS TABLE (refreshed_at timestamptz, unplaced_facts bigint, broken_nodes bigint, incremental boolean,
                   last_error text, problem text)
    AS 'MODULE_PATHNAME', 'hierroll_object_health' LANGUAGE c STABLE STRICT ROWS 1;
COMMENT ON FUNCTION hierroll.object_health IS 'internal: one row of the view health, or none without the owner''s rights';

CREATE VIEW hierroll.health AS
SELECT o.name, o.kind, h.refreshed_at, h.unplaced_facts, h.broken_nodes, h.incremental, h.last_error, h.problem
FROM hierroll.stored_object o,
     hierroll.object_health(pg_catalog.format('%I.%I', o.schema_name, o.object_name)) h;
COMMENT ON VIEW hierroll.health IS 'each hierarchy, definition and pipeline that you own, with a problem unless all is well';
GRANT SELECT ON hierroll.health TO PUBLIC;

