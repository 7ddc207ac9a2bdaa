-- The containers that a dataflow comes in, and documents that are refused.
CREATE SCHEMA dataflow_documents;
SET search_path = dataflow_documents;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

CREATE TABLE "Rôle" (id int, parent_id int, name text);
INSERT INTO "Rôle" VALUES (1, NULL, 'Zoë'), (2, 1, 'Åsa'), (3, 2, 'Bo');

-- One dataflow in the editor's names, with nodes named like the containers' keys, and in those of a .wdf.
SELECT $${
    "comment": "not a node",
    "result": {"action": "sfdcRegister", "parameters": {"source": "definition", "alias": "Out", "name": "Label"}},
    "definition": {"action": "augment", "parameters": {"left": "nodes", "right": "Größe", "left_key": ["ParentId"],
                   "right_key": ["Id"], "relationship": "Über", "right_select": ["Name"]}},
    "nodes": {"action": "flatten", "parameters": {"source": "Größe", "self_field": "Id", "parent_field": "ParentId",
              "multi_field": "Above", "path_field": "Path", "include_self_id": true}},
    "Größe": {"action": "sfdcDigest", "parameters": {"object": "Rôle", "complexFilterConditions": "Name != 'Bo'",
              "fields": [{"name": "Id"}, {"name": "ParentId"}, {"name": "Name"}]}}}$$ AS editor, $${"nodes": {
    "W": {"action": "register", "sources": ["J"], "parameters": {"name": "Out", "label": "Label", "runtime": {"folderid": "x"}}},
    "J": {"action": "augment", "sources": ["F", "S"], "parameters": {"leftKey": ["ParentId"], "rightKey": ["Id"],
          "relationship": "Über", "rightSelect": ["Name"]}},
    "F": {"action": "flatten", "sources": ["S"], "parameters": {"selfField": "Id", "parentField": "ParentId", "includeSelfId": true,
          "multiField": {"name": "Above", "isSystemField": true}, "pathField": {"name": "Path", "isSystemField": false}}},
    "S": {"action": "sobjectDigest", "sources": [], "parameters": {"object": "Rôle", "passthroughFilter": "Name != 'Bo'",
          "fields": [{"name": "Id"}, {"name": "ParentId"}, {"name": "Name"}]}}}}$$ AS wdf \gset

CREATE FUNCTION outcome(document text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.import_definition('d', document, replace => true);
    CALL hierroll.run_definition('d');
    RETURN (SELECT string_agg(concat_ws('|', "Name", "Path", "Über.Name"), ' ' ORDER BY "Id") FROM "Out");
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
SELECT container, outcome(document) FROM (VALUES
    ('download', :'editor'),
    ('keys reordered', :'editor'::jsonb::text),
    ('byte-order mark and CRLF', U&'\FEFF' || replace(:'editor', E'\n', E'\r\n')),
    ('escaped accents', replace(:'editor', 'ô', '\u00f4')),
    ('template', format('{"label": "x", "workflowDefinition": %s}', :'editor')),
    ('REST', format('{"result": [{"name": "x", "workflowDefinition": %s}]}', :'editor')),
    ('older .wdf', :'wdf'),
    ('.wdf', json_build_array(:'wdf', NULL)::text)) v (container, document);
SELECT col_description('"Out"'::regclass, 4), col_description('"Out"'::regclass, 5);
SELECT flow(action('E', 'dataset', '{"name": "Out"}'),
            action('U', 'update', '{"leftKey": ["Id"], "rightKey": ["ParentId"], "updateColumns": {"Name": "Path"}}') + '{"sources": ["E", "E"]}',
            '{"A": {"action": "append", "sources": ["U", "E"]}}'), rows_of('A', 'Name');

-- Without tables, a field's type is known where the dataflow uses it as a number or a date.
SELECT flow(digest('T', 'Task', 'Id, Opened, Closed, Subject', '{"complexFilterConditions": "Edited = TODAY"}'),
    digest('E', 'Event', 'Id, Minutes, Cost, Price, Title'),
    action('J', 'augment', '{"left": "T", "right": "E", "left_key": ["Id"], "right_key": ["Id"], "relationship": "E", "right_select": ["Cost", "Price"]}'),
    action('C', 'computeExpression', $${"source": "J", "computedFields": [
        {"name": "Minutes", "type": "Numeric", "saqlExpression": "case when Closed > Opened then 'E.Cost' + 1 end"},
        {"name": "Title", "type": "Text", "saqlExpression": "Subject + Opened_Year + 'E.Price' / 2"}]}$$),
    action('U', 'append', '{"sources": ["C", "E"], "enableDisjointedSchemaMerge": true}'));
SELECT object, field, data_type FROM hierroll.definition_tables('d');

-- Nothing, or something else.
SELECT outcome(document) FROM unnest(ARRAY[
    '["{}",null]', '["{\"nodes\": {}}", "{}"]', '{}', '{"nodes": {}}', '{"workflowDefinition": {}}', '{"result": []}', '[null, null]',
    format('{"result": [{"workflowDefinition": %1$s}, {"workflowDefinition": %1$s}]}', :'editor'),
    '{"a": {"b": 1}}', '[1, 2]', '["{\"nodes\": ", null]']) document;

-- Malformed nodes.
SELECT outcome((digest('S', 'Rôle', 'Id') || node)::text) FROM unnest(ARRAY[
    '{"N": {"parameters": {"source": "S"}}}',
    action('N', 'filter', '{"filter": "Id:EQ:1"}'),
    action('N', 'filter', '{"source": "s", "filter": "Id:EQ:1"}'),
    action('N', 'filter', '{"source": "N", "filter": "Id:EQ:1"}'),
    action('N', 'filter', '{"source": "S"}'),
    action('N', 'filter', '{"source": "S", "saqlFilter": "Id == "}'),
    action('N', 'append', '{"sources": []}'),
    action('N', 'augment', '{"left": "S", "right": "S", "left_key": ["Id"], "right_key": [], "relationship": "R"}'),
    action('N', 'update', '{"left": "S", "right": "S", "left_key": ["Id"], "right_key": ["Id"], "update_columns": ["Id"]}'),
    action('N', 'sfdcDigest', '{"object": "Rôle", "fields": []}'),
    action('N', 'sfdcDigest', '{"object": "Rôle", "fields": ["Id"]}'),
    action('N', 'sfdcDigest', '{"object": "Rôle", "fields": [{"name": "Id", "fiscalMonthOffset": 12}]}')]) node;

-- What cannot run still imports, with the reason. A template variable in a label does no harm.
SELECT flow(digest('S', 'Rôle', 'Id'), digest('Template', '${Variables.Object}', 'Id'),
    action('Labelled', 'sfdcRegister', '{"source": "S", "alias": "Fine", "name": "${App.Label}"}'),
    action('Secured', 'sfdcRegister', '{"source": "S", "alias": "Secret", "rowLevelSecurityFilter": "${Constants.Predicate}"}'),
    action('Input', 'filter', '{"source": "${Variables.Source}", "filter": "Id:EQ:1"}'),
    action('Function', 'filter', '{"source": "S", "saqlFilter": "soundex(Id) == \"a\""}'),
    action('Mode', 'sliceDataset', '{"source": "S", "mode": "shuffle"}'),
    action('Renames', 'append', '{"sources": ["S"]}') + '{"schema": {"objects": [{"fields": [{"name": "Id", "newName": "Key"}]}]}}',
    action('Export', 'export', '{"source": "S", "target": "Discovery"}'), action('Predict', 'prediction', '{"source": "S"}'));
SELECT * FROM hierroll.definition_nodes('d') ORDER BY node COLLATE "C";
CALL hierroll.run_definition('d');
SELECT to_regclass('"Fine"') IS NULL, rows_of('Labelled', 'Id');

-- A comment may be a list or null, but a node needs a name.
CALL hierroll.import_definition('d', '{"notes": ["a"], "more": null, "E": {"action": "edgemart", "parameters": {"alias": "x"}}}',
                                replace => true);
CALL hierroll.import_definition('d', '{"": {"action": "edgemart", "parameters": {"alias": "x"}}}', replace => true);

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA dataflow_documents CASCADE;
