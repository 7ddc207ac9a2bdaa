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

-- A table whose definition has been dropped is no longer known as a dataset, but dataflows may read it.
INSERT INTO hierroll.dataset_field (relation, column_name, field_name, is_system, fiscal_month_offset,
                                    year_named_by_start, first_day_of_week)
SELECT relation::hierroll.relation_id, column_name, field_name, is_system, fiscal_month_offset,
       year_named_by_start, first_day_of_week
FROM hierroll.commented_field
WHERE (is_dataset OR is_commented)
  AND relation IN (SELECT relation::oid FROM hierroll.created_relation
                   UNION SELECT objoid FROM pg_catalog.pg_description
                   WHERE classoid = 'pg_catalog.pg_class'::pg_catalog.regclass AND objsubid > 0);

-- A definition knows a restored dataset by this line of its comment; see src/registry/recognise.c.
DO $$
DECLARE
    dataset record;
BEGIN
    FOR dataset IN
        SELECT c.oid::pg_catalog.regclass AS name, pg_catalog.concat_ws(
                   E'\n', pg_catalog.obj_description(c.oid, 'pg_class'),
                   pg_catalog.format('hierroll dataset "%s" of definition "%s"%s', c.relname, o.object_name,
                                     ' in schema "' || NULLIF(o.schema_name, r.schema_name) || '"')) AS comment
        FROM hierroll.created_relation r
        JOIN hierroll.stored_object o ON o.id = r.object_id AND o.kind = 'definition'
        JOIN pg_catalog.pg_class c ON c.oid = r.relation::oid AND c.relname = r.relation_name AND c.relkind = 'r'
    LOOP
        EXECUTE pg_catalog.format('COMMENT ON TABLE %s IS %L', dataset.name, dataset.comment);
    END LOOP;
END
$$;

ALTER TABLE hierroll.definition
    ADD types jsonb,
    ADD null_measures boolean NOT NULL DEFAULT true,
    ADD fiscal_year_starts integer DEFAULT 1,
    ADD adopt boolean NOT NULL DEFAULT false;

CREATE OR REPLACE VIEW hierroll.definitions AS
SELECT o.name, o.schema_name, o.owner, d.source_schema, d.target_schema, d.mapping, d.document,
       d.types, d.null_measures, d.fiscal_year_starts, d.adopt
FROM hierroll.definition d JOIN hierroll.stored_object o ON o.id = d.object_id;

CREATE FUNCTION hierroll.definition_ddl(name text) RETURNS SETOF text
    AS 'MODULE_PATHNAME', 'hierroll_definition_ddl' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION hierroll.definition_ddl IS 'the statements that add the tables and columns that a definition lacks';

CALL hierroll.append_arguments('hierroll.import_definition',
                               'new_settings boolean DEFAULT false, types jsonb DEFAULT NULL, '
                               'null_measures boolean DEFAULT true, fiscal_year_starts integer DEFAULT NULL, '
                               'adopt boolean DEFAULT false');
COMMENT ON PROCEDURE hierroll.import_definition IS 'check and store a Data Processing Engine definition, a dataflow or a recipe';

