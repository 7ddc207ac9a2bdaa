
-- An enum loses a label by being swapped for a new type, after which the old one is dropped. The
-- columns that a hierarchy copied it to must follow before that.

CREATE FUNCTION hierroll.follow_swapped_types(name text) RETURNS void
    AS 'MODULE_PATHNAME', 'hierroll_follow_swapped_types' LANGUAGE c;
COMMENT ON FUNCTION hierroll.follow_swapped_types IS 'internal: give a hierarchy''s columns the types that replaced theirs in its sources';

CREATE FUNCTION hierroll.before_drop_type() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    hierarchy text;
BEGIN
    FOR hierarchy IN
        SELECT format('%I.%I', o.schema_name, o.object_name)
        FROM hierroll.stored_hierarchy h JOIN hierroll.stored_object o ON o.id = h.object_id,
             array_append(ARRAY(SELECT to_regclass(facts)::oid FROM hierroll.stored_measure WHERE object_id = o.id),
                          to_regclass(h.nodes)::oid) sources
        WHERE EXISTS (SELECT FROM hierroll.created_relation r
                      JOIN pg_attribute a ON a.attrelid = r.relation::oid
                      JOIN pg_type t ON t.oid = a.atttypid
                      LEFT JOIN pg_type element ON element.oid = t.typelem
                      WHERE r.object_id = o.id AND 'e' IN (t.typtype, element.typtype)
                        AND NOT EXISTS (SELECT FROM pg_attribute
                                        WHERE attrelid = ANY (sources) AND atttypid IN (t.oid, element.oid)))
        ORDER BY 1
    LOOP
        BEGIN
            PERFORM hierroll.follow_swapped_types(hierarchy);
        EXCEPTION WHEN OTHERS THEN
            -- The hierarchy is out of order, or this session has an older library. The drop may not concern it.
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION hierroll.before_drop_type IS 'the event trigger that frees a swapped type of its stored columns';

REVOKE ALL ON FUNCTION hierroll.follow_swapped_types, hierroll.before_drop_type FROM PUBLIC;

CREATE EVENT TRIGGER hierroll_before_drop_type ON ddl_command_start WHEN TAG IN ('DROP TYPE')
    EXECUTE FUNCTION hierroll.before_drop_type();
