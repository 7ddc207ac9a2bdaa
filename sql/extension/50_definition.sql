
-- Definitions: graphs of nodes, imported from Salesforce's files.

CREATE TABLE hierroll.definition (
    object_id integer PRIMARY KEY REFERENCES hierroll.stored_object ON DELETE CASCADE,
    document text NOT NULL, -- as it was imported
    source_schema text,     -- NULL for the stored search_path
    target_schema text,     -- NULL for the same as the sources
    mapping jsonb,
    types jsonb,
    null_measures boolean NOT NULL DEFAULT true,
    fiscal_year_starts integer DEFAULT 1, -- NULL if it was not given; version 0.1.0 took January
    adopt boolean NOT NULL DEFAULT false
);
COMMENT ON TABLE hierroll.definition IS 'the document of each definition, and where its tables are';
GRANT SELECT ON hierroll.definition TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.definition', '');

-- A dataset may outlast its definition, so these rows belong to no stored object. Nothing tells us
-- when a table is dropped, and so its rows are removed later.
CREATE TABLE hierroll.dataset_field (
    id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid(), -- a published table needs a key
    relation hierroll.relation_id NOT NULL,
    column_name text COLLATE "C" NOT NULL,
    field_name text NOT NULL, -- in full
    is_system boolean NOT NULL,
    fiscal_month_offset integer, -- NULL if the document gave no fiscal year
    year_named_by_start boolean NOT NULL,
    first_day_of_week integer NOT NULL,
    may_be_number boolean NOT NULL DEFAULT false -- it is text only because its source's column is
);
CREATE INDEX dataset_field_relation ON hierroll.dataset_field ((relation::oid));
COMMENT ON TABLE hierroll.dataset_field IS 'the long names, calendars and system marks of the fields of datasets';
GRANT SELECT ON hierroll.dataset_field TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.dataset_field', '');

-- Version 0.1.0 kept the same facts in lines of each column's comment. A long name is the line that
-- shortens to the column's name.
CREATE VIEW hierroll.commented_field AS
SELECT a.attrelid AS relation, a.attname::text AS column_name,
       COALESCE(said.field_name, a.attname::text) AS field_name, said.is_system,
       said.calendar[1]::integer % 12 AS fiscal_month_offset,
       COALESCE(said.calendar[2]::integer <> 0, false) AS year_named_by_start,
       COALESCE(said.calendar[3]::integer % 7, 0) AS first_day_of_week,
       said.field_name IS NOT NULL OR said.is_system OR said.calendar IS NOT NULL AS is_commented,
       EXISTS (SELECT FROM hierroll.created_relation r JOIN hierroll.definition d USING (object_id)
               WHERE r.relation::oid = a.attrelid)
       OR COALESCE(pg_catalog.obj_description(a.attrelid, 'pg_class') LIKE '%hierroll dataset %', false) AS is_dataset
FROM pg_catalog.pg_attribute a,
     LATERAL (
         SELECT pg_catalog.max(line) FILTER (
                    WHERE pg_catalog.octet_length(line) > 63 AND a.attname ~ '_[0-9a-f]{12}$'
                      AND a.attname = pg_catalog.left(line, pg_catalog.length(a.attname) - 13)
                                      || '_' || pg_catalog.left(pg_catalog.md5(line), 12)) AS field_name,
                COALESCE(pg_catalog.bool_or(line = 'system field'), false) AS is_system,
                pg_catalog.max(pg_catalog.regexp_match(line,
                    '^fiscal month offset (-?[0-9]{1,9}), year named by its start (-?[0-9]{1,9}), '
                    'first day of week (-?[0-9]{1,9})')) AS calendar
         FROM pg_catalog.string_to_table(pg_catalog.col_description(a.attrelid, a.attnum), E'\n') line) said
WHERE a.attnum > 0 AND NOT a.attisdropped;
COMMENT ON VIEW hierroll.commented_field IS 'internal: dataset_field for a dataset that version 0.1.0 made';

CREATE VIEW hierroll.definitions AS
SELECT o.name, o.schema_name, o.owner, d.source_schema, d.target_schema, d.mapping, d.document,
       d.types, d.null_measures, d.fiscal_year_starts, d.adopt
FROM hierroll.definition d JOIN hierroll.stored_object o ON o.id = d.object_id;
COMMENT ON VIEW hierroll.definitions IS 'the definitions that have been imported';
GRANT SELECT ON hierroll.definitions TO PUBLIC;

CREATE PROCEDURE hierroll.import_definition(name text, document text, source_schema text DEFAULT NULL,
                                            target_schema text DEFAULT NULL, mapping jsonb DEFAULT NULL,
                                            replace boolean DEFAULT false, new_settings boolean DEFAULT false,
                                            types jsonb DEFAULT NULL, null_measures boolean DEFAULT true,
                                            fiscal_year_starts integer DEFAULT NULL, adopt boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_import_definition_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.import_definition IS 'check and store a Data Processing Engine definition, a dataflow or a recipe';

CREATE PROCEDURE hierroll.run_definition(name text, variables jsonb DEFAULT '{}')
    AS 'MODULE_PATHNAME', 'hierroll_run_definition_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.run_definition IS 'read all of a definition''s sources, then do all of its writes';

CREATE PROCEDURE hierroll.drop_definition(name text, if_exists boolean DEFAULT false,
                                          drop_datasets boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_drop_definition_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.drop_definition IS 'remove a definition, and if asked the datasets that it created';

CREATE FUNCTION hierroll.preview(name text, node text, variables jsonb DEFAULT '{}', row_limit bigint DEFAULT 20)
    RETURNS SETOF jsonb
    AS 'MODULE_PATHNAME', 'hierroll_preview_0_2' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION hierroll.preview IS 'the rows of one node of a definition; writes nothing';

CREATE FUNCTION hierroll.definition_sql(name text, node text DEFAULT NULL) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_definition_sql_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.definition_sql IS 'the statements of a run, or one query for a node';

CREATE FUNCTION hierroll.definition_graph(name text) RETURNS text
    AS 'MODULE_PATHNAME', 'hierroll_definition_graph_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.definition_graph IS 'a Mermaid diagram of a definition';

CREATE FUNCTION hierroll.definition_nodes(name text)
    RETURNS TABLE (node text, kind text, inputs text[], supported boolean, reason text)
    AS 'MODULE_PATHNAME', 'hierroll_definition_nodes_0_2' LANGUAGE c STABLE ROWS 30;
COMMENT ON FUNCTION hierroll.definition_nodes IS 'the nodes of a definition, each after its inputs';

CREATE FUNCTION hierroll.definition_variables(name text)
    RETURNS TABLE (variable text, data_type text, default_value text)
    AS 'MODULE_PATHNAME', 'hierroll_definition_variables_0_2' LANGUAGE c STABLE ROWS 5;
COMMENT ON FUNCTION hierroll.definition_variables IS 'the input variables of a definition';

CREATE FUNCTION hierroll.definition_field_uses(name text)
    RETURNS TABLE (role text, object text, field text, data_type text, found boolean, table_name text,
                   column_name text)
    AS 'MODULE_PATHNAME', 'hierroll_definition_field_uses_0_2' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION hierroll.definition_field_uses IS 'internal: definition_tables, with a row for each use';

-- A field has one type in all its rows, so that a table can be made from them.
CREATE FUNCTION hierroll.definition_tables(name text)
    RETURNS TABLE (role text, object text, field text, data_type text, found boolean, table_name text,
                   column_name text)
    LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT DISTINCT u.role, u.object COLLATE "C", u.field COLLATE "C",
           pg_catalog.first_value(u.data_type) OVER (PARTITION BY u.object, u.field
                                                     ORDER BY u.data_type IS NULL, u.role, u.ordinality),
           u.found, u.table_name, u.column_name
    FROM hierroll.definition_field_uses(name) WITH ORDINALITY u
    ORDER BY 1, 2, 3;
END;
COMMENT ON FUNCTION hierroll.definition_tables IS 'the objects and fields that a definition reads and writes, and whether they exist';

CREATE FUNCTION hierroll.definition_ddl(name text) RETURNS SETOF text
    AS 'MODULE_PATHNAME', 'hierroll_definition_ddl' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION hierroll.definition_ddl IS 'the statements that add the tables and columns that a definition lacks';

CREATE FUNCTION hierroll.recurrence(step text, seed anyelement, VARIADIC inputs "any") RETURNS anyelement
    AS 'MODULE_PATHNAME', 'hierroll_recurrence' LANGUAGE c WINDOW STABLE;
COMMENT ON FUNCTION hierroll.recurrence IS 'internal: an expression over $1, its own value in the previous row, and the inputs';
