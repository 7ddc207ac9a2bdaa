-- The containers of a recipe, its labels, the tables that it needs, and what cannot run.
CREATE SCHEMA recipe_documents;
SET search_path = recipe_documents;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/recipe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on

CREATE TABLE account (id text, name text);
INSERT INTO account VALUES ('a1', 'Acme');
SELECT recipe_text(load('LOAD0', 'Account', 'Id Name'), computed('FORMULA0', 'LOAD0', 'Loud', 'TEXT', 'upper(Name)'),
                   computed('X', 'FORMULA0', 'One', 'NUMBER', '1'), save('OUTPUT0', 'X', 'loud'))::jsonb
       || '{"ui": {"nodes": {"LOAD0": {"label": "Accounts"}, "OUTPUT0": {"label": ""},
                             "TRANSFORM0": {"label": "Tidy <up>", "graph": {"FORMULA0": {"label": "Shout"}, "X": null}}}}}' AS wdpr \gset
CREATE FUNCTION outcome(document text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.import_definition('d', document, replace => true);
    RETURN rows_of('X', 'Loud') || ' ' || (SELECT kind FROM hierroll.definition_nodes('d') WHERE node = 'LOAD0');
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
SELECT outcome(document) FROM unnest(ARRAY[
    :'wdpr', json_build_array('{}', :'wdpr'::text)::text,
    json_build_object('name', '${App.Name}', 'format', 'R3', 'recipeDefinition', :'wdpr'::jsonb)::text]) document;
SELECT node, kind FROM hierroll.definition_nodes('d');
SELECT hierroll.definition_graph('d');

-- The older format, in each container, and documents that lack a part.
\set older '{"tableModelInfo": {}, "steps": []}'
SELECT outcome(document) FROM unnest(ARRAY[
    :'older', json_build_array('{}', :'older'::text)::text, json_build_object('recipeDefinition', :'older'::jsonb)::text,
    '{"recipeDefinition": {"nodes": {}}}', '{"nodes": {"L": {"action": "load", "parameters": {}}}}',
    recipe_text(load('L', 'Account', 'Id'), save('S', 'Gone', 'x'))]) document;

-- These import, each with its reason. The nodes before them can be previewed.
SELECT recipe(load('L', 'Account', 'Id Name'), step('Predict', 'smartDataDiscoveryPredict', 'L', '{}'), step('Files', 'export', 'L', '{}'),
              step('Other', 'extension', 'L', '{}'), join_on('Draft', 'LOOKUP', 'L', 'Id', 'Id', 'A'), save('Unnamed', 'L', NULL),
              load_dataset('Template', '${App.Datasets.X.Alias}'), step('Legacy', 'formula', 'L', '{"expressionType": "LEGACY"}'),
              step('Learned', 'bucket', 'L', '{"fields": [{"name": "B", "bucketsSetup": {"sourceField": {"name": "Name"}, "algorithm": "TypographicClustering"}}]}'));
SELECT node, reason FROM hierroll.definition_nodes('d') WHERE NOT supported ORDER BY node COLLATE "C";
SELECT rows_of('L', 'Name');
CALL hierroll.run_definition('d');

-- Fields are followed through qualifiers, renames and mappings, to datasets that list none.
SELECT recipe(load_dataset('O', 'Orders'), load_dataset('U', 'Users'), load_dataset('P', 'Past'),
    join_on('J', 'LOOKUP', 'O U', 'OwnerId', 'Id', 'Owner', '{"fields": [{"name": "Owner.Quota", "newProperties": {"name": "Goal"}}]}'),
    computed('F', 'J', 'Share', 'NUMBER', $$case when year("Owner.Hired") > 2000 and Note != "-" then Total / Goal end$$),
    step('B', 'appendV2', 'F P', '{"fieldMappings": [{"top": "Weight", "bottom": "Mass"}]}'),
    step('X', 'aggregate', 'B', '{"groupings": ["Owner.Name"], "aggregations": [{"action": "SUM", "source": "Weight", "name": "W"}]}'),
    save('S', 'X', 'totals'));
SELECT object, field, data_type FROM hierroll.definition_tables('d') WHERE field IS NOT NULL;
\set ECHO none
SELECT hierroll.definition_ddl('d') \gexec
\set ECHO all
CALL hierroll.run_definition('d');

-- A copy in another database has its dataset's name, and must not replace the dataset's own rows.
CREATE TABLE "Gifts" AS SELECT 'Ann' AS donor, 5 AS amount;
SELECT recipe(load_dataset('L', 'Gifts'), step('O', 'outputExternal', 'L', '{"object": "GIFTS", "operation": "",
    "connectorType": "SNOWFLAKE_OUTPUT", "fieldsMapping": [{"sourceField": "Donor", "targetField": "DONOR"}]}'));
SELECT hierroll.definition_ddl('d') \gexec
CALL hierroll.run_definition('d');
SELECT * FROM "Gifts", gifts;

-- Arithmetic alone does not make a number of a date.
SELECT recipe(load('L', 'Visit', 'Began Ended Due Days'), computed('F', 'L', 'Took', 'NUMBER', 'Ended - Began'),
              computed('X', 'F', 'Late', 'NUMBER', 'datediff(Due - Days, Began)'));
SELECT field, data_type FROM hierroll.definition_tables('d');

-- In a table of text, a filter's type or a sum shows a field to be a number. A formula converts for itself.
CREATE TABLE export (code text, amount text, size text);
INSERT INTO export VALUES ('007', '1000', '1000'), ('n/a', '200', '200');
SELECT gives('Code Twice Size', load('L', 'Export', 'Code Size'), computed('F', 'L', 'Twice', 'NUMBER', 'Code * 2'),
             step('X', 'filter', 'F', '{"filterExpressions": [{"field": "Size", "type": "NUMBER", "operator": "GREATER_THAN", "operands": ["100"]}]}'));
SELECT gives('S M', load('L', 'Export', 'Amount'), step('X', 'aggregate', 'L',
    '{"aggregations": [{"action": "SUM", "source": "Amount", "name": "S"}, {"action": "MAX", "source": "Amount", "name": "M"}]}'));
SELECT gives('Size', load('L', 'Export', 'Size'),
             step('X', 'filter', 'L', '{"filterExpressions": [{"field": "Size", "type": "TEXT", "operator": "GREATER_THAN", "operands": ["15"]}]}'));

-- The fiscal year is not in the file.
SELECT recipe(load('L', 'Account', 'Id'), computed('X', 'L', 'Y', 'NUMBER', $$fiscalYear('2024-07-01')$$));
SELECT rows_of('X', 'Y') AS "2025";
CALL hierroll.drop_definition('d');
SELECT recipe_text(load('L', 'Account', 'Id'), computed('X', 'L', 'Y', 'NUMBER', 'fiscalYear(now())')) AS document \gset
CALL hierroll.import_definition('d', :'document');
SELECT rows_of('X', 'Y');

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA recipe_documents CASCADE;
