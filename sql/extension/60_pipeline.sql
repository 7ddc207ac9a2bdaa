-- Pipelines: what users asked for, and the executables that build_pipeline made of it.

CREATE TABLE hierroll.pipeline (
    object_id integer PRIMARY KEY REFERENCES hierroll.stored_object ON DELETE CASCADE,
    source_schema text NOT NULL,
    target_schema text NOT NULL
);
COMMENT ON TABLE hierroll.pipeline IS 'the two schemas of each pipeline';

CREATE TABLE hierroll.pipeline_object (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    name text COLLATE "C",
    position integer NOT NULL, -- the order of adding
    target_schema text, -- NULL is the pipeline's
    target_table text NOT NULL,
    source_schema text, -- likewise
    source_table text NOT NULL,
    matching_field text, -- NULL if the table has no natural key
    source_key text,
    criteria text,
    cascade_criteria boolean NOT NULL,
    action text NOT NULL,
    referenced_only boolean NOT NULL,
    with_parents boolean NOT NULL,
    sequence integer,
    with_children boolean NOT NULL DEFAULT false,
    PRIMARY KEY (object_id, name)
);
COMMENT ON TABLE hierroll.pipeline_object IS 'the arguments of each add_object';

CREATE TABLE hierroll.pipeline_mapping (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    name text COLLATE "C",
    target_field text COLLATE "C",
    source_expression text, -- NULL unmaps
    PRIMARY KEY (object_id, name, target_field)
);
COMMENT ON TABLE hierroll.pipeline_mapping IS 'the arguments of each set_mapping';

CREATE TABLE hierroll.pipeline_executable (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    name text COLLATE "C",
    sequence integer NOT NULL,
    target_object text NOT NULL,
    source_object text NOT NULL,
    matching_field text,
    action text NOT NULL,
    criteria text,
    field_mappings jsonb NOT NULL,
    cascades_through text,
    referenced_only boolean NOT NULL,
    postponed text,
    PRIMARY KEY (object_id, name)
);
COMMENT ON TABLE hierroll.pipeline_executable IS 'what build_pipeline made';

GRANT SELECT ON hierroll.pipeline, hierroll.pipeline_object, hierroll.pipeline_mapping,
    hierroll.pipeline_executable TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.pipeline', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.pipeline_object', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.pipeline_mapping', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.pipeline_executable', '');

-- These tell of the data, so they are private like the run log, and not dumped.
CREATE TABLE hierroll.pipeline_count (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    name text COLLATE "C",
    inserted bigint NOT NULL,
    updated bigint NOT NULL,
    deleted bigint NOT NULL,
    unchanged bigint NOT NULL,
    unresolved bigint NOT NULL,
    unmatched bigint NOT NULL,
    PRIMARY KEY (object_id, name)
);
COMMENT ON TABLE hierroll.pipeline_count IS 'what each executable did in the last run';

CREATE VIEW hierroll.executables WITH (security_barrier) AS
SELECT o.name AS pipeline, e.sequence, e.name, e.target_object, e.source_object, e.matching_field,
       e.action, e.criteria, e.field_mappings,
       c.inserted, c.updated, c.deleted, c.unchanged, c.unresolved, c.unmatched,
       ARRAY(SELECT m.key FROM pg_catalog.jsonb_each_text(e.field_mappings) m
             WHERE m.value IS NULL ORDER BY m.key COLLATE "C") AS unmapped,
       e.cascades_through, e.referenced_only, e.postponed, o.schema_name
FROM hierroll.pipeline_executable e
JOIN hierroll.stored_object o ON o.id = e.object_id
LEFT JOIN hierroll.pipeline_count c
    ON (c.object_id, c.name) = (e.object_id, e.name) AND pg_catalog.pg_has_role(o.owner::oid, 'USAGE')
ORDER BY o.name, o.id, e.sequence;
COMMENT ON VIEW hierroll.executables IS 'the steps of each built pipeline and, for its owner, the counts of the last run';
GRANT SELECT ON hierroll.executables TO PUBLIC;

CREATE FUNCTION hierroll.child_objects(target regclass)
    RETURNS TABLE (child regclass, reference_field text, depth integer, path text)
    AS 'MODULE_PATHNAME', 'hierroll_child_objects_0_2' LANGUAGE c STABLE STRICT ROWS 20;
COMMENT ON FUNCTION hierroll.child_objects IS 'every foreign key that leads up to a table, directly or not';

CREATE PROCEDURE hierroll.create_pipeline(name text, source_schema text, target_schema text,
                                          replace boolean DEFAULT false, new_settings boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_create_pipeline_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.create_pipeline IS 'start a pipeline, which copies related rows from one schema to another';

CREATE PROCEDURE hierroll.add_object(
    pipeline text, object text, matching_field text, source_object text DEFAULT NULL,
    source_key text DEFAULT NULL, criteria text DEFAULT NULL, cascade_criteria boolean DEFAULT false,
    action text DEFAULT 'upsert', referenced_only boolean DEFAULT false,
    with_parents boolean DEFAULT false, name text DEFAULT NULL, sequence integer DEFAULT NULL,
    with_children boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_add_object_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.add_object IS 'add a target table to a pipeline';

CREATE PROCEDURE hierroll.remove_object(pipeline text, object text, if_exists boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_remove_object_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.remove_object IS 'take an object, with its mappings, out of a pipeline';

CREATE PROCEDURE hierroll.build_pipeline(name text)
    AS 'MODULE_PATHNAME', 'hierroll_build_pipeline_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.build_pipeline IS 'work out the order and the mappings of a pipeline';

CREATE PROCEDURE hierroll.set_mapping(pipeline text, object text, target_field text, source_expression text)
    AS 'MODULE_PATHNAME', 'hierroll_set_mapping_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.set_mapping IS 'say what a pipeline writes to one column; NULL is nothing';

CREATE FUNCTION hierroll.validate_pipeline(name text)
    RETURNS TABLE (object text, source_rows bigint, problem text)
    AS 'MODULE_PATHNAME', 'hierroll_validate_pipeline_0_2' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION hierroll.validate_pipeline IS 'the rows that a pipeline would take, and its problems; writes nothing';

CREATE PROCEDURE hierroll.run_pipeline(name text)
    AS 'MODULE_PATHNAME', 'hierroll_run_pipeline_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.run_pipeline IS 'copy the rows of a pipeline, all or none';

CREATE PROCEDURE hierroll.drop_pipeline(name text, if_exists boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_drop_pipeline_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.drop_pipeline IS 'remove a pipeline and its schedule, but no table';

CREATE TABLE hierroll.pipeline_reference (
    object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE,
    position integer, -- the order of adding
    child_schema text, -- NULL is the pipeline's target schema
    child_table text NOT NULL,
    fields text[] NOT NULL,
    parent_schema text, -- likewise
    parent_table text NOT NULL,
    parent_key text[] NOT NULL,
    condition text,
    PRIMARY KEY (object_id, position)
);
COMMENT ON TABLE hierroll.pipeline_reference IS 'the arguments of each add_reference';
GRANT SELECT ON hierroll.pipeline_reference TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.pipeline_reference', '');

CREATE PROCEDURE hierroll.add_reference(pipeline text, object text, field text, parent text,
                                        parent_key text DEFAULT NULL, condition text DEFAULT NULL)
    AS 'MODULE_PATHNAME', 'hierroll_add_reference' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.add_reference IS 'tell a pipeline of a reference that has no foreign key';

CREATE PROCEDURE hierroll.remove_reference(pipeline text, object text, field text, parent text DEFAULT NULL,
                                           if_exists boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_remove_reference' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.remove_reference IS 'undo add_reference, for one parent or for all';

CREATE FUNCTION hierroll.pipeline_graph(name text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_pipeline_graph' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.pipeline_graph IS 'a Mermaid diagram of a pipeline''s tables, their order and their references';
