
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
CREATE TYPE hierroll.role_id (INPUT = hierroll.role_id_in, OUTPUT = hierroll.role_id_out, LIKE = oid);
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
CREATE TYPE hierroll.relation_id (INPUT = hierroll.relation_id_in, OUTPUT = hierroll.relation_id_out, LIKE = oid);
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
    PRIMARY KEY (object_id, schema_name, relation_name)
);
COMMENT ON TABLE hierroll.created_relation IS 'the tables and views that a stored object made, and so may overwrite';

GRANT SELECT ON hierroll.stored_object, hierroll.created_relation TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.stored_object', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.created_relation', '');

-- These two are private, and so are not dumped.
CREATE TABLE hierroll.object_state (
    object_id integer PRIMARY KEY REFERENCES hierroll.stored_object ON DELETE CASCADE,
    runs bigint NOT NULL DEFAULT 0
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
