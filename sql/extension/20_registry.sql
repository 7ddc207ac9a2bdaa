
-- Stored objects: hierarchies, definitions and pipelines.
--
-- No role is granted more than SELECT on a catalog table; src/registry/catalog.h writes them.
-- Every dumped table is readable by all, or a plain role's pg_dump would fail.

CREATE FUNCTION hierroll.guard_catalog() RETURNS trigger
    AS 'MODULE_PATHNAME', 'hierroll_guard_catalog' LANGUAGE c;
COMMENT ON FUNCTION hierroll.guard_catalog IS 'the trigger that keeps all but superusers from writing the extension''s tables';

CREATE TYPE hierroll.role_id;
CREATE FUNCTION hierroll.role_id_in(cstring) RETURNS hierroll.role_id
    AS 'MODULE_PATHNAME', 'hierroll_role_id_in' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.role_id_out(hierroll.role_id) RETURNS cstring
    AS 'MODULE_PATHNAME', 'hierroll_role_id_out' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.role_id_recv(internal) RETURNS hierroll.role_id
    AS 'MODULE_PATHNAME', 'hierroll_role_id_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.role_id_send(hierroll.role_id) RETURNS bytea
    AS 'MODULE_PATHNAME', 'hierroll_role_id_send' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.role_id_recv IS 'I/O';
COMMENT ON FUNCTION hierroll.role_id_send IS 'I/O';
CREATE TYPE hierroll.role_id (
    INPUT = hierroll.role_id_in, OUTPUT = hierroll.role_id_out,
    RECEIVE = hierroll.role_id_recv, SEND = hierroll.role_id_send, LIKE = oid);
CREATE CAST (hierroll.role_id AS oid) WITHOUT FUNCTION;
CREATE CAST (oid AS hierroll.role_id) WITHOUT FUNCTION;
COMMENT ON TYPE hierroll.role_id IS 'like regrole, but a role that is gone is dumped and restored as none';
COMMENT ON FUNCTION hierroll.role_id_in IS 'I/O';
COMMENT ON FUNCTION hierroll.role_id_out IS 'I/O';

CREATE TYPE hierroll.relation_id;
CREATE FUNCTION hierroll.relation_id_in(cstring) RETURNS hierroll.relation_id
    AS 'MODULE_PATHNAME', 'hierroll_relation_id_in' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.relation_id_out(hierroll.relation_id) RETURNS cstring
    AS 'MODULE_PATHNAME', 'hierroll_relation_id_out' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.relation_id_recv(internal) RETURNS hierroll.relation_id
    AS 'MODULE_PATHNAME', 'hierroll_relation_id_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hierroll.relation_id_send(hierroll.relation_id) RETURNS bytea
    AS 'MODULE_PATHNAME', 'hierroll_relation_id_send' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.relation_id_recv IS 'I/O';
COMMENT ON FUNCTION hierroll.relation_id_send IS 'I/O';
CREATE TYPE hierroll.relation_id (
    INPUT = hierroll.relation_id_in, OUTPUT = hierroll.relation_id_out,
    RECEIVE = hierroll.relation_id_recv, SEND = hierroll.relation_id_send, LIKE = oid);
CREATE CAST (hierroll.relation_id AS oid) WITHOUT FUNCTION;
CREATE CAST (oid AS hierroll.relation_id) WITHOUT FUNCTION;
COMMENT ON TYPE hierroll.relation_id IS 'like regclass, but a relation that is gone is dumped and restored as none';
COMMENT ON FUNCTION hierroll.relation_id_in IS 'I/O';
COMMENT ON FUNCTION hierroll.relation_id_out IS 'I/O';

CREATE TABLE hierroll.stored_object (
    id integer PRIMARY KEY, -- random, so that a dump can be restored beside other objects
    schema_name text COLLATE "C" NOT NULL,
    object_name text COLLATE "C" NOT NULL,
    name text NOT NULL, -- as it was given, with or without the schema: what views and messages show
    kind text NOT NULL CHECK (kind IN ('hierarchy', 'definition', 'pipeline')),
    owner hierroll.role_id NOT NULL,
    settings text[] NOT NULL, -- name=value, as in pg_proc.proconfig
    UNIQUE (object_name, schema_name)
);
COMMENT ON TABLE hierroll.stored_object IS 'every hierarchy, definition and pipeline';

CREATE TABLE hierroll.created_relation (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    schema_name text COLLATE "C",
    relation_name text COLLATE "C",
    relation hierroll.relation_id NOT NULL,
    view_hash bigint, -- of the query that a view was given
    stands_for text COLLATE "C", -- the name that it has unless a user's relation has it; NULL if its name is fixed
    query_hash bigint, -- of the text that such a view was made from
    PRIMARY KEY (object_id, schema_name, relation_name)
);
COMMENT ON TABLE hierroll.created_relation IS 'the tables and views that a stored object made, and so may overwrite';

GRANT SELECT ON hierroll.stored_object, hierroll.created_relation TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.stored_object', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.created_relation', '');

-- These two are private, and so are not dumped.
CREATE TABLE hierroll.object_state (
    object_id integer PRIMARY KEY REFERENCES hierroll.stored_object ON DELETE CASCADE,
    runs bigint NOT NULL DEFAULT 0,
    awaits_restore boolean NOT NULL DEFAULT false -- a dump dropped its schema, and it is unused since
);
COMMENT ON TABLE hierroll.object_state IS 'a row that whoever locks a stored object updates';

CREATE TABLE hierroll.run_log (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    slot integer,
    run bigint NOT NULL,
    started_at timestamptz NOT NULL,
    duration interval NOT NULL,
    mode text NOT NULL,
    reason text,
    rows_written bigint NOT NULL,
    nodes bigint,
    facts bigint,
    unplaced_facts bigint,
    broken_nodes bigint,
    PRIMARY KEY (object_id, slot)
);
COMMENT ON TABLE hierroll.run_log IS 'a ring of the latest runs of each stored object';

CREATE VIEW hierroll.runs WITH (security_barrier) AS
SELECT o.name, r.started_at, r.duration, r.mode, r.reason, r.rows_written, r.nodes, r.facts,
       o.kind, o.schema_name, r.run, r.unplaced_facts, r.broken_nodes
FROM hierroll.run_log r JOIN hierroll.stored_object o ON o.id = r.object_id
WHERE pg_catalog.pg_has_role(o.owner::oid, 'USAGE')
ORDER BY r.started_at, r.run;
COMMENT ON VIEW hierroll.runs IS 'the last 1,000 runs of each hierarchy, definition and pipeline that you own';
GRANT SELECT ON hierroll.runs TO PUBLIC;

CREATE PROCEDURE hierroll.set_owner(name text, new_owner regrole)
    AS 'MODULE_PATHNAME', 'hierroll_set_owner_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.set_owner IS 'give a hierarchy, definition or pipeline, and the tables that it made, to another role';

CREATE PROCEDURE hierroll.schedule(name text, cron text, variables jsonb DEFAULT NULL)
    AS 'MODULE_PATHNAME', 'hierroll_schedule_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.schedule IS 'have pg_cron refresh a hierarchy, or run a definition or pipeline';

CREATE PROCEDURE hierroll.unschedule(name text)
    AS 'MODULE_PATHNAME', 'hierroll_unschedule_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.unschedule IS 'remove the pg_cron job of a hierarchy, definition or pipeline';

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
