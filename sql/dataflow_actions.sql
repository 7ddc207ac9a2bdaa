-- Each action of a dataflow, on rows few enough to work out by eye.
CREATE SCHEMA dataflow_actions;
SET search_path = dataflow_actions;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

CREATE TABLE account (id int PRIMARY KEY, name text, parent_id int);
INSERT INTO account VALUES (1, 'Acme', NULL), (2, 'Bolt', 1), (3, 'Core', 2), (4, 'Lost', 99);
CREATE TABLE deal (id text, account_id int, stage text, amount numeric, closed date, code text);
INSERT INTO deal VALUES ('a', 1, 'Won', 10, '2024-01-06', '5'), ('b', 1, 'Open', 25.555, '2024-02-05', 'x;y'),
                        ('c', 1, 'Won', NULL, '2024-03-10', '1.5'), ('d', 2, NULL, 7, NULL, NULL), ('e', NULL, 'Open', 1, '2023-12-31', '');
SELECT digest('A', 'Account', 'Id, Name, ParentId') AS accounts,
       digest('D', 'Deal', 'Id, AccountId, Stage, Amount, Closed, Code') AS deals \gset

-- Digests: defaults, declared types, and a filter that sees the values before their defaults.
SELECT flow(digest('D', 'Deal', 'Id, AccountId none, Stage N/A, Amount 0, Id')), rows_of('D', 'Id AccountId Stage Amount');
SELECT flow(digest('D', 'Deal', 'Id, Amount 0', '{"complexFilterConditions": "Amount = null"}')), rows_of('D', 'Id Amount');
SELECT flow(action('D', 'digest', '{"connectionName": "Other", "object": "Deal", "fields": [
    {"name": "Amount", "type": "Numeric", "precision": 3, "scale": 2}, {"name": "Code", "isMultiValue": true}]}')),
       rows_of('D', 'Amount Code');

-- computeExpression: earlier fields, scales, formats and each way to write a default.
SELECT flow(:'deals', action('C', 'computeExpression', $${"source": "D", "mergeWithSource": false, "computedFields": [
    {"name": "Half", "type": "Numeric", "scale": 1, "saqlExpression": "Amount / 2", "defaultValue": "-1"},
    {"name": "Twice", "type": "Numeric", "saqlExpression": "Half * 2"},
    {"name": "Quoted", "type": "Text", "saqlExpression": "Stage", "defaultValue": "\"NA\""},
    {"name": "Other", "type": "Text", "saqlExpression": "Stage", "defaultValue": "'Id'"},
    {"name": "Due", "type": "Date", "format": "dd.MM.yyyy", "saqlExpression": "\"03.04.\" + Closed_Year"}]}$$)),
       rows_of('C', 'Half Twice Quoted Other Due');
SELECT DISTINCT jsonb_object_keys(preview) FROM hierroll.preview('d', 'C') ORDER BY 1;

-- Implied columns follow the field's calendar, through an augment too. 6 January 2024 was a Saturday.
SELECT options, flow(:'accounts', digest('D', 'Deal', '', jsonb_build_object('fields', jsonb_build_array(
           '{"name": "AccountId"}'::jsonb, '{"name": "Closed"}' || options))),
       action('J', 'augment', '{"left": "D", "right": "D", "left_key": ["Closed_day_epoch"], "right_key": ["Closed_day_epoch"],
                                "relationship": "R", "right_select": ["Closed"]}'),
       action('C', 'computeExpression', $${"source": "J", "computedFields": [{"name": "v", "type": "Text", "saqlExpression":
           "'R.Closed_Year_Fiscal' + \"Q\" + Closed_Quarter_Fiscal + \"M\" + Closed_Month_Fiscal + \"W\" + Closed_Week_Fiscal + \"w\" + Closed_Week"}]}$$)),
       rows_of('C', 'v')
FROM unnest(ARRAY['{"fiscalMonthOffset": 1}', '{"fiscalMonthOffset": 1, "isYearEndFiscalYear": false, "firstDayOfWeek": -1}']::jsonb[]) options;

-- computeRelative by offset. A default stands in for a missing row, not for the NULL of c.
SELECT flow(:'deals', action('R', 'computeRelative', '{"source": "D", "partitionBy": ["AccountId"],
    "orderBy": [{"name": "Closed", "direction": "desc"}], "computedFields": [
    {"name": "First", "expression": {"sourceField": "Id", "offset": "first()", "default": "current()"}},
    {"name": "Before", "expression": {"sourceField": "Amount", "offset": "previous()", "default": "0"}},
    {"name": "After", "expression": {"sourceField": "Id", "offset": "next()", "default": "current()"}},
    {"name": "Same", "expression": {"sourceField": "Id", "offset": "current()"}},
    {"name": "Until", "expression": {"sourceField": "Closed", "offset": "previous()", "default": "3000-01-01"}}]}')),
       rows_of('R', 'Same First Before After Until');
-- In SAQL, with fields that read their own previous value, and one that reads a later field.
SELECT flow(:'deals', action('R', 'computeRelative', $${"source": "D", "partitionBy": ["AccountId"], "orderBy": [{"name": "Id"}], "computedFields": [
    {"name": "Prior", "expression": {"type": "Numeric", "saqlExpression": "previous(Total)", "defaultValue": "0"}},
    {"name": "N", "expression": {"type": "Numeric", "saqlExpression": "coalesce(previous('N') + 1, 1)"}},
    {"name": "Total", "expression": {"type": "Numeric", "scale": 0, "saqlExpression": "coalesce(previous(Total), 0) * 2 + coalesce(current(Amount), 0)"}},
    {"name": "Trail", "expression": {"type": "Text", "saqlExpression": "coalesce(previous(Trail), first(Id)) + coalesce(next(Id), \".\")"}}]}$$)),
       rows_of('R', 'Id N Total Prior Trail');

-- augment gives one row for each left row: the lowest match, or all of them as sums and multi-values.
SELECT operation, flow(:'accounts', :'deals', action('J', 'augment', jsonb_build_object('operation', operation) || '{"left": "A",
    "right": "D", "left_key": ["Id"], "right_key": ["AccountId"], "relationship": "Deal", "right_select": ["Stage", "Amount", "Stage"]}')),
       rows_of('J', 'Name Deal.Stage Deal.Amount')
FROM unnest('{NULL,LookupMultiValue}'::text[]) operation;
-- Two keys. NULL matches nothing, nor does the empty text of a table.
SELECT flow(:'deals', action('J', 'augment', '{"left": "D", "right": "D", "left_key": ["Stage", "Code"],
    "right_key": ["Stage", "Code"], "relationship": "R", "right_select": ["Id"]}')), rows_of('J', 'Id R.Id');

-- flatten, and its multi-value as a key.
SELECT with_self, flow(:'accounts', :'deals',
    action('F', 'flatten', jsonb_build_object('include_self_id', with_self) ||
           '{"source": "A", "self_field": "Id", "parent_field": "ParentId", "multi_field": "Above", "path_field": "Path"}'),
    action('J', 'augment', '{"left": "F", "right": "D", "left_key": ["Above"], "right_key": ["AccountId"], "relationship": "Up",
                             "right_select": ["Amount"], "operation": "LookupMultiValue"}')),
       rows_of('J', 'Id Above Path Up.Amount')
FROM unnest('{false,true}'::boolean[]) with_self;

-- append goes by name and keeps duplicates.
SELECT flow(digest('X', 'Account', 'Name, ParentId'), digest('Y', 'Account', 'ParentId, Name'),
            action('U', 'append', '{"sources": ["X", "Y"]}')), rows_of('U', 'Name ParentId');
SELECT flow(digest('X', 'Account', 'Name'), digest('Y', 'Deal', 'Stage'),
            action('U', 'append', '{"sources": ["X", "Y"], "enableDisjointedSchemaMerge": true}')), rows_of('U', 'Name Stage');
SELECT flow(digest('X', 'Account', 'Name'), digest('Y', 'Deal', 'Stage'), action('U', 'append', '{"sources": ["X", "Y"]}')),
       rows_of('U', 'Name Stage');

-- A digest has the record's Id, without listing it, once a later node needs it.
SELECT flow(digest('X', 'Account', 'Name')), rows_of('X', 'Id');
SELECT flow(digest('X', 'Account', 'Name'), digest('Y', 'Account', 'Name'), digest('D', 'Deal', 'AccountId'),
            action('U', 'append', '{"sources": ["X", "Y"]}'), action('F', 'filter', '{"source": "X", "filter": "Name:N:Bolt"}'),
            action('Z', 'augment', '{"left": "D", "right": "F", "left_key": ["AccountId"], "right_key": ["Id"],
                                     "relationship": "A", "right_select": ["Name"]}')),
       rows_of('U', 'Id'), rows_of('Z', 'A.Name');

-- sliceDataset, dim2mea, update and delta.
SELECT mode, flow(:'accounts', action('S', 'sliceDataset', jsonb_build_object('mode', mode) || '{"source": "A", "fields": [{"name": "Name"}]}')),
       rows_of('S', 'Id Name')
FROM unnest('{select,drop}'::text[]) mode;
SELECT flow(:'deals', action('M', 'dim2mea', '{"source": "D", "dimension": "Code", "measure": "Number", "measureDefault": "-1", "measureType": "long"}')),
       rows_of('M', 'Id Code Number');
SELECT flow(:'deals', :'accounts', action('U', 'update', '{"left": "D", "right": "A", "left_key": ["AccountId"], "right_key": ["Id"],
    "update_columns": {"Stage": "Name"}}')), rows_of('U', 'Id Stage');
SELECT flow(digest('D', 'Deal', 'Id, AccountId, Amount 30, Closed'), action('C', 'delta', '{"source": "D", "dimension": "AccountId",
    "epoch": "Closed_day_epoch", "inputMeasure": "Amount", "outputMeasure": "Change"}')), rows_of('C', 'Id Change');

-- sfdcRegister: long names and system fields are in the comments, and edgemart reads both back.
SELECT repeat('Relationship', 6) AS long \gset
SELECT flow(:'accounts',
    action('F', 'flatten', '{"source": "A", "self_field": "Id", "parent_field": "ParentId", "multi_field": "Above", "path_field": "Path"}')
    + '{"schema": {"objects": [{"fields": [{"name": "Path", "label": "The path", "isSystemField": false}]}]}}',
    action('J', 'augment', jsonb_build_object('relationship', :'long') ||
           '{"left": "F", "right": "A", "left_key": ["ParentId"], "right_key": ["Id"], "right_select": ["Id", "Name"]}'),
    action('R', 'sfdcRegister', '{"source": "J", "alias": "Tree", "name": "A label", "rowLevelSharingSource": "Account"}'));
CALL hierroll.run_definition('d');
SELECT attname, col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid = '"Tree"'::regclass AND attnum > 0 ORDER BY attnum;
SELECT relrowsecurity, obj_description(oid) FROM pg_class WHERE oid = '"Tree"'::regclass;
SELECT flow(action('E', 'edgemart', '{"alias": "Tree"}')), rows_of('E', 'Name ' || :'long' || '.Name Above');
-- A table that the dataflow did not create is never overwritten.
SELECT flow(:'accounts', action('R', 'sfdcRegister', '{"source": "A", "alias": "deal", "name": "Deals"}'));
CALL hierroll.run_definition('d');
SELECT count(*) FROM deal;

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA dataflow_actions CASCADE;
