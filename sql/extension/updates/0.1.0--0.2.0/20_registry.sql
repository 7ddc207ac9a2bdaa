ALTER TABLE hierroll.run_log ADD COLUMN unplaced_facts bigint, ADD COLUMN broken_nodes bigint;

CREATE OR REPLACE VIEW hierroll.runs WITH (security_barrier) AS
SELECT o.name, r.started_at, r.duration, r.mode, r.reason, r.rows_written, r.nodes, r.facts,
       o.kind, o.schema_name, r.run, r.unplaced_facts, r.broken_nodes
FROM hierroll.run_log r JOIN hierroll.stored_object o ON o.id = r.object_id
WHERE pg_catalog.pg_has_role(o.owner::oid, 'USAGE')
ORDER BY r.started_at, r.run;

CREATE FUNCTION hierroll.role_id_recv(internal) RETURNS hierroll.role_id
    AS 'MODULE_PATHNAME', 'hierroll_role_id_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.role_id_send(hierroll.role_id) RETURNS bytea
    AS 'MODULE_PATHNAME', 'hierroll_role_id_send' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.role_id_recv IS 'I/O';
COMMENT ON FUNCTION hierroll.role_id_send IS 'I/O';
ALTER TYPE hierroll.role_id SET (RECEIVE = hierroll.role_id_recv, SEND = hierroll.role_id_send);

CREATE FUNCTION hierroll.relation_id_recv(internal) RETURNS hierroll.relation_id
    AS 'MODULE_PATHNAME', 'hierroll_relation_id_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.relation_id_send(hierroll.relation_id) RETURNS bytea
    AS 'MODULE_PATHNAME', 'hierroll_relation_id_send' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.relation_id_recv IS 'I/O';
COMMENT ON FUNCTION hierroll.relation_id_send IS 'I/O';
ALTER TYPE hierroll.relation_id SET (RECEIVE = hierroll.relation_id_recv, SEND = hierroll.relation_id_send);

ALTER TABLE hierroll.created_relation ADD COLUMN view_hash bigint,
    ADD COLUMN stands_for text COLLATE "C", ADD COLUMN query_hash bigint;
ALTER TABLE hierroll.object_state ADD COLUMN awaits_restore boolean NOT NULL DEFAULT false;

-- No failure here may stop a user's DROP. It is not in C, since a session may have an older library.
CREATE FUNCTION hierroll.drop_with_schema() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    replication_role text := current_setting('session_replication_role');
    ids integer[];
    watch record;
BEGIN
    -- A renamed schema is known by the relations in it.
    ids := ARRAY(
        SELECT o.id FROM hierroll.stored_object o, pg_event_trigger_dropped_objects() s
        WHERE s.object_type = 'schema'
          AND (s.object_name = o.schema_name
               OR NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = o.schema_name)
                  AND EXISTS (SELECT FROM hierroll.created_relation r
                              JOIN pg_event_trigger_dropped_objects() d ON d.objid = r.relation::oid
                              WHERE (r.object_id, r.schema_name) = (o.id, o.schema_name)
                                AND d.classid = 'pg_class'::regclass AND d.schema_name = s.object_name)));
    IF ids = '{}' THEN
        RETURN;
    END IF;

    -- The script of pg_dump --clean empties a schema and drops it, only to bring it back.
    IF NOT current_setting('check_function_bodies')::boolean
       AND NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE classid = 'pg_class'::regclass) THEN
        INSERT INTO hierroll.object_state (object_id, awaits_restore) SELECT DISTINCT unnest(ids), true
        ON CONFLICT (object_id) DO UPDATE SET awaits_restore = true;
        RETURN;
    END IF;

    -- Otherwise foreign keys might not cascade.
    PERFORM set_config('session_replication_role', 'origin', true);
    DELETE FROM hierroll.stored_object WHERE id = ANY (ids);
    PERFORM set_config('session_replication_role', replication_role, true);

    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') THEN
        PERFORM cron.unschedule(jobid) FROM cron.job
        WHERE database = current_database() AND jobname ^@ ANY (SELECT format('hierroll %s ', unnest(ids)));
    END IF;

    -- A trigger on a table elsewhere logs nothing from now on, so it is not worth a wait.
    FOR watch IN SELECT tgname, tgrelid::regclass AS source FROM pg_trigger
                 WHERE tgfoid = 'hierroll.log_change'::regproc AND tgparentid = 0
                   AND split_part(encode(tgargs, 'escape'), E'\\', 1) = ANY (ids::text[])
    LOOP
        BEGIN
            EXECUTE format('LOCK TABLE %s NOWAIT', watch.source);
            EXECUTE format('DROP TRIGGER %I ON %s', watch.tgname, watch.source);
        EXCEPTION WHEN lock_not_available THEN
            RAISE NOTICE 'leaving trigger % on %, which is in use', watch.tgname, watch.source;
        END;
    END LOOP;
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'hierroll could not remove what was defined in the dropped schema'
        USING DETAIL = format('The cause is: %s.', SQLERRM),
              HINT = 'The table hierroll.stored_object lists what is left to drop.';
END
$$;
COMMENT ON FUNCTION hierroll.drop_with_schema IS 'the event trigger that removes the stored objects of a dropped schema';
REVOKE EXECUTE ON FUNCTION hierroll.drop_with_schema FROM PUBLIC;

CREATE EVENT TRIGGER hierroll_drop_with_schema ON sql_drop WHEN TAG IN ('DROP SCHEMA', 'DROP OWNED')
    EXECUTE FUNCTION hierroll.drop_with_schema();
ALTER EVENT TRIGGER hierroll_drop_with_schema ENABLE ALWAYS;

