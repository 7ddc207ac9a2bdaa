CALL hierroll.append_arguments('hierroll.create_pipeline', 'new_settings boolean DEFAULT false');

CALL hierroll.append_arguments('hierroll.add_object', 'with_children boolean DEFAULT false');
ALTER TABLE hierroll.pipeline_object ALTER matching_field DROP NOT NULL, ADD with_children boolean NOT NULL DEFAULT false;
ALTER TABLE hierroll.pipeline_executable ALTER matching_field DROP NOT NULL;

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
