-- Datasets as inputs, the statements for missing tables, and what a document leaves to its import.
CREATE SCHEMA definition_inputs;
SET search_path = definition_inputs;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- A dataset's fields are those that later nodes read, through appends and implied columns.
SELECT flow(action('Q', 'edgemart', '{"alias": "Quota"}'), digest('U', 'User', 'Name, Target, Since'),
    action('C', 'computeExpression', $${"source": "Q", "computedFields": [
        {"name": "Twice", "type": "Numeric", "saqlExpression": "QuotaAmount * 2"},
        {"name": "Label", "type": "Text", "saqlExpression": "Start_Year + 'Owner.Name' + number_to_string(Twice)"}]}$$),
    action('J', 'augment', '{"left": "C", "right": "U", "left_key": ["OwnerId"], "right_key": ["Id"], "relationship": "U", "right_select": ["Target"]}'),
    action('F', 'filter', $${"source": "J", "saqlFilter": "'U.Target' < QuotaAmount"}$$),
    action('Old', 'edgemart', '{"alias": "Leavers"}'), action('All', 'append', '{"sources": ["Old", "U"]}'),
    action('R', 'sfdcRegister', '{"source": "F", "alias": "result"}'), action('R2', 'sfdcRegister', '{"source": "All", "alias": "user"}'));
SELECT role, object, field, data_type FROM hierroll.definition_tables('d');
CALL hierroll.run_definition('d');
SELECT hierroll.definition_ddl('d');
SELECT hierroll.definition_ddl('d') \gexec
CALL hierroll.run_definition('d');
CALL hierroll.run_definition('d');
SELECT count(*) FROM hierroll.definition_ddl('d');

-- Its names match as an object's do. One error has all that is missing, and a preview needs only its own.
DROP TABLE "Quota";
CREATE TABLE quota (quota_amount, boss, note, _fivetran_synced) AS VALUES (5, 'Ann', 'x', now());
ALTER TABLE user_ DROP "Since";
CALL hierroll.run_definition('d');
SELECT * FROM hierroll.preview('d', 'Q');
CALL import_with($$mapping => '{"Quota.Owner.Name": "boss", "Quota.Start": "began"}'$$);
SELECT hierroll.definition_ddl('d') \gexec
UPDATE quota SET began = '2024-03-01 00:00Z';
SELECT rows_of('C', 'QuotaAmount Label note');
ALTER TABLE quota DROP began;
SELECT rows_of('C', 'Label');
CALL hierroll.drop_definition('d', drop_datasets => true);

-- Targets, references, mapped names and schemas; a field read in two ways; a view.
CREATE VIEW region AS SELECT 'r'::text AS id;
SELECT define(source('C', 'Contact', 'Born Date, Account.Owner.Name Text Owner, Region.Size Numeric Size, x";-- Numeric N'),
              source('D', 'Contact', 'Born Numeric'),
              writeback('W', 'C', 'Upsert', 'Task', 'Owner Id, Born Due'));
CALL import_with($$target_schema => 'definition_inputs', mapping => '{"Task": "inputs_other.\"To do\"", "Task.Due": "due_on"}'$$);
SELECT hierroll.definition_ddl('d') \gexec
DROP SCHEMA inputs_other CASCADE;

-- A digest's unlisted Id stays out of an append unless the dataset has one too.
CREATE TABLE fresh (id, n) AS VALUES ('x', 1);
CREATE TABLE older ("N") AS VALUES (0);
SELECT flow(digest('S', 'Fresh', 'N'), action('Old', 'edgemart', '{"alias": "older"}'), action('Both', 'append', '{"sources": ["Old", "S"]}'));
SELECT rows_of('Both', 'N Id');
ALTER TABLE older ADD "Id" text DEFAULT 'w';
SELECT rows_of('Both', 'N Id');
ALTER TABLE older DROP "Id";
ALTER TABLE fresh DROP id;
SELECT rows_of('Both', 'N Id');

-- A history starts empty, even beside the object of its name, and its columns keep their types.
CREATE TABLE sale (day, units, tags) AS VALUES (date '2024-01-31', 3, '{a}'::text[]);
SELECT digest('S', 'Sale', 'Day, Units, Tags') ||
       action('C', 'computeExpression', '{"source": "S", "computedFields": [{"name": "Taken_Year", "type": "Text", "saqlExpression": "\"2024\""}]}') ||
       action('Old', 'edgemart', '{"alias": "Sale"}') ||
       action('Kept', 'filter', '{"source": "Old", "saqlFilter": "Day_sec_epoch > 0 && Taken_Year == \"2024\""}') ||
       action('Both', 'append', '{"sources": ["Kept", "C"]}') || action('Out', 'sfdcRegister', '{"source": "Both", "alias": "Sale"}') AS history \gset
SELECT flow(:'history');
SELECT count(*) FROM hierroll.definition_ddl('d');
CALL hierroll.run_definition('d');
CALL hierroll.run_definition('d');
SELECT *, pg_typeof("Day"), pg_typeof("Units") FROM "Sale";
CALL hierroll.drop_definition('d', drop_datasets => true);

-- With adopt it goes on from a table that is there, whose columns take the fields' names.
CREATE TABLE past (day, units, tags, taken_year) AS VALUES (date '2023-01-31', 2, '{b}'::text[], '2024');
SELECT flow(replace(:'history', '"alias": "Sale"', '"alias": "past"')::jsonb);
CALL hierroll.run_definition('d');
CALL import_with('adopt => true');
CALL hierroll.run_definition('d');
CALL hierroll.run_definition('d');
SELECT "Day", "Units", "Taken_Year" FROM past ORDER BY 1;

-- It takes no other definition's dataset, no other role's table, and no table of its own objects.
SELECT document AS past FROM hierroll.definitions WHERE name = 'd' AND schema_name = current_schema \gset
CALL hierroll.import_definition('rival', :'past', adopt => true);
CALL hierroll.run_definition('rival');
CALL hierroll.drop_definition('rival');
CREATE ROLE regress_inputs;
CREATE TABLE theirs (n) AS VALUES (7);
ALTER TABLE theirs OWNER TO regress_inputs;
SELECT flow(digest('S', 'Fresh', 'N'), action('Out', 'sfdcRegister', '{"source": "S", "alias": "theirs"}'));
CALL import_with('adopt => true');
CALL hierroll.run_definition('d');
SELECT flow(digest('S', 'Sale', 'Units'), action('Out', 'sfdcRegister', '{"source": "S", "alias": "sale"}'));
CALL import_with('adopt => true');
CALL hierroll.run_definition('d');
SELECT * FROM theirs, sale;

-- A fiscal year comes from the field, or else from the import. From February, January is month 12.
SELECT flow(digest('S', 'Sale', 'Day'), action('Own', 'sfdcDigest', '{"object": "Sale", "fields": [{"name": "Day", "fiscalMonthOffset": 0}]}'),
            action('M', 'sliceDataset', '{"source": "S", "mode": "select", "fields": [{"name": "Day_Month_Fiscal"}]}'),
            action('OwnM', 'sliceDataset', '{"source": "Own", "mode": "select", "fields": [{"name": "Day_Month_Fiscal"}]}'),
            digest('Q', 'Sale', 'Units', '{"complexFilterConditions": "FISCAL_QUARTER(Day) = 4 AND Day < THIS_FISCAL_YEAR"}'));
CALL import_with('fiscal_year_starts => NULL');
SELECT rows_of('OwnM', 'Day_Month_Fiscal');
SELECT rows_of('M', 'Day_Month_Fiscal');
SELECT rows_of('Q', 'Units');
CALL import_with('fiscal_year_starts => 13');
CALL import_with('fiscal_year_starts => 2');
SELECT rows_of('OwnM', 'Day_Month_Fiscal'), rows_of('M', 'Day_Month_Fiscal'), rows_of('Q', 'Units');
SELECT types, null_measures, fiscal_year_starts, adopt FROM hierroll.definitions WHERE schema_name = current_schema;

-- A value that a function refuses is reported with its field and node, though a later node reads it.
CREATE TABLE odd (n, big, day, never) AS VALUES (13, 1e20, date '2024-01-01', date 'infinity');
CREATE FUNCTION failure(expression text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flow(digest('S', 'Odd', 'n, big, day, never'), action('Last', 'filter', '{"source": "C", "filter": "n:R:1"}'),
                 action('C', 'computeExpression', jsonb_build_object('source', 'S', 'computedFields',
                        jsonb_build_array(jsonb_build_object('name', 'X', 'saqlExpression', expression)))));
    RETURN rows_of('Last', 'X');
EXCEPTION WHEN OTHERS THEN
    RETURN left(SQLSTATE, 2) || ' ' || substring(SQLERRM FROM 'field "X" of node "C"$');
END
$$;
SELECT failure(expression), count(*) FROM unnest(ARRAY[
    'date(2024, n, 1)', 'date(2024, 2, 30)', 'substr("a", big)', 'chr(n - 13)', 'exp(big)', 'power(n, big)', 'toDate(big)',
    'day + 2147483647', 'toDate(0) + big', 'never - day', 'toString(never, "yyyy")', 'date_diff("day", day, never)',
    'never_Week', 'never_day_epoch', 'day in ["999999 years ago".."current day"]']) expression GROUP BY 1 ORDER BY 1;

-- A value that its column refuses, likewise.
CREATE TABLE narrow (code varchar(1), small smallint, cents numeric(3, 2), key uuid);
SELECT define(source('S', 'Odd', 'n Numeric, big Numeric'), writeback('W', 'S', 'Insert', 'Narrow', 'n Code'));
CALL hierroll.run_definition('d');
SELECT define(source('S', 'Odd', 'n Numeric, big Numeric'), writeback('W', 'S', 'Insert', 'Narrow', 'n Small, big Cents'));
CALL hierroll.run_definition('d');
SELECT define(source('S', 'Odd', 'n Numeric, big Numeric'), writeback('W', 'S', 'Insert', 'Narrow', 'big Small'));
CALL hierroll.run_definition('d');
SELECT define(source('S', 'Odd', 'n Numeric, big Numeric'), writeback('W', 'S', 'Insert', 'Narrow', 'n Key'));
CALL hierroll.run_definition('d');

-- DPE: a join without keys, a date with its day first, and a dataset's security predicate.
SELECT define(source('S', 'Sale', 'Day Date'), source('P', 'past', 'Units Numeric'), variable('From', 'Date'),
              node('filters', 'F', '{"sourceName": "S", "criteria": [{"sourceFieldName": "Day", "operator": "LessThan", "inputVariable": "From"}]}'),
              joined('J', 'Inner', 'F', 'P', '', 'F Day, P Units'),
              writeback('W', 'J', NULL, 'Mine', '') + $${"storageType": "Analytics", "filterCondition": "'OwnerId' == \"$User.Id\""}$$);
CALL import_with($$mapping => '{"past": "past"}'$$);
SELECT rows_of('J', 'Day Units', '{"From": "01-02-2024"}'), rows_of('J', 'Day Units', '{"From": "02-01-2024"}');
CALL hierroll.run_definition('d', '{"From": "26-09-2024"}');
SELECT relrowsecurity FROM pg_class WHERE oid = '"Mine"'::regclass;

-- JSON from a web page.
SELECT E'{\n' || chr(160) || '"a": {"action": "edgemart", "parameters": {"alias": "a"}}}' AS pasted \gset
CALL hierroll.import_definition('d', :'pasted', replace => true);
CALL hierroll.import_definition('d', replace(:'pasted', chr(160), ' '), replace => true);

SET client_min_messages = warning;
CALL hierroll.drop_definition('d');
DROP SCHEMA definition_inputs CASCADE;
DROP ROLE regress_inputs;
