-- Each action of a recipe.
CREATE SCHEMA recipe_actions;
SET search_path = recipe_actions;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/recipe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on

SET timezone = 'UTC';
CREATE TABLE account (id text PRIMARY KEY, name text, region text);
INSERT INTO account VALUES ('a1', 'Acme', 'North'), ('a2', 'Bolt', 'north'), ('a3', 'Cogs', NULL);
CREATE TABLE deal (id text PRIMARY KEY, account_id text, stage text, amount numeric, closed timestamptz, tags text);
INSERT INTO deal VALUES ('d1', 'a1', 'Won', 100, '2024-06-30 23:00Z', 'x;y'), ('d2', 'a1', 'Lost', 20, '2024-07-01 00:00Z', 'y'),
                        ('d3', 'a2', 'Won', 3.5, '2024-07-01 10:00Z', NULL), ('d4', NULL, NULL, NULL, NULL, 'z');
SELECT load('A', 'Account', 'Id Name Region') || load('D', 'Deal', 'Id AccountId Stage Amount Closed Tags') AS loads \gset

-- Joins give every field of both sides. A lookup takes the lowest match, and one of many values sums and collects.
SELECT type, gives('Id Deal.Id Deal.Amount', :'loads', join_on('X', type, 'A D', 'Id', 'AccountId', 'Deal'))
FROM unnest(ARRAY['LOOKUP', 'MULTI_VALUE_LOOKUP', 'INNER', 'LEFT_OUTER', 'RightOuter', 'OUTER']) type;
SELECT gives('N', :'loads', join_on('J', 'CROSS', 'A D', '', '', 'Deal'),
             step('X', 'aggregate', 'J', '{"aggregations": [{"action": "COUNT", "name": "N"}]}')) AS "12";
SELECT gives('Id Name', :'loads', join_on('X', 'LOOKUP', 'D A', 'AccountId', 'Id', NULL)) AS "the left Id stays";
SELECT gives('L.Id R.Id Id', :'loads', step('X', 'join', 'D A', '{"joinType": "INNER", "leftKeys": ["AccountId"], "rightKeys": ["Id"],
                                                                  "leftQualifier": "L", "rightQualifier": "R"}'));
SELECT gives('Id Stage', :'loads', step('X', 'update', 'D A', '{"leftKeys": ["AccountId"], "rightKeys": ["Id"], "updateColumns": {"Stage": "Name"}}'));

-- A schema slices and then renames, on any node, and skips what is not there.
SELECT recipe(:'loads', join_on('J', 'LOOKUP', 'D A', 'AccountId', 'Id', 'A', '{
    "slice": {"mode": "DROP", "fields": ["A.Id", "Stage", "Gone"], "ignoreMissingFields": true},
    "fields": [{"name": "A.Name", "newProperties": {"name": "Stage"}}, {"name": "Gone", "newProperties": {"name": "Id"}},
               {"name": "Amount", "newProperties": {"typeProperties": {"type": "NUMBER", "scale": 0}}}]}'),
    step('X', 'schema', 'J', '{"slice": {"mode": "SELECT", "fields": ["Id", "Stage", "Amount", "A.Id"]}}',
         '{"fields": [{"name": "Id", "newProperties": {"name": "Stage"}}, {"name": "Stage", "newProperties": {"name": "Id"}}]}'));
SELECT * FROM hierroll.preview('d', 'X') ORDER BY preview ->> 'Stage';
SELECT gives('Id', :'loads', step('X', 'schema', 'A', '{"fields": [{"name": "Id", "newProperties": {"name": "Name"}}]}'));
SELECT gives('Id', :'loads', step('X', 'schema', 'A', '{"slice": {"mode": "DROP", "fields": ["Gone"], "ignoreMissingFields": false}}'));

-- Filters. 1719792000000 is 1 July 2024.
CREATE FUNCTION kept(tests jsonb, logic text DEFAULT NULL) RETURNS text VOLATILE
RETURN gives('Id', load('D', 'Deal', 'Id AccountId Stage Amount Closed Tags'),
             step('X', 'filter', 'D', jsonb_build_object('filterExpressions', tests, 'filterBooleanLogic', logic)));
SELECT field, operator, operands, kept(jsonb_build_object('field', field, 'type', type, 'operator', operator, 'operands', operands::jsonb))
FROM (VALUES ('Stage', 'TEXT', 'EQUAL', '["Lost", "won"]'), ('Stage', 'TEXT', 'NOT', '["Won", "Open"]'),
             ('Stage', 'TEXT', 'CONTAINS', '["os", "W"]'), ('Stage', 'TEXT', 'DOES_NOT_CONTAIN', '["os"]'),
             ('Stage', NULL, 'IS_NULL', '[]'), ('Stage', NULL, 'IS_NOT_NULL', '[]'), ('Stage', 'TEXT', 'EQUAL', '[]'),
             ('Amount', 'NUMBER', 'GREATER_THAN', '["20"]'), ('Amount', NULL, 'GREATER_OR_EQUAL', '[20]'),
             ('Amount', NULL, 'GREATER_THAN', '["0"]'), ('Amount', 'NUMBER', 'LESS_THAN', '["20"]'),
             ('Amount', 'NUMBER', 'IN_RANGE', '["3.5", 20]'), ('Amount', 'NUMBER', 'IN_RANGE', '[null, "19"]'),
             ('Tags', 'MULTIVALUE', 'ARRAY_CONTAINS', '["x", "z"]'), ('Tags', 'MULTIVALUE', 'EQUAL', '["y"]'),
             ('Closed', 'DATETIME', 'EQUAL', '["1719792000000"]'), ('Closed', NULL, 'NOT', '["1719792000000"]'),
             ('Closed', 'DATETIME', 'LESS_THAN', '["1719792000000"]'), ('Closed', 'DATETIME', 'LESS_OR_EQUAL', '["1719792000000"]'),
             ('Closed', 'DATETIME', 'GREATER_THAN', '["1719705600000"]'),
             ('Closed', 'DATE_ONLY', 'IN_RANGE', '["1719705600000", "1719705600000"]'),
             ('Stage', 'TEXT', 'SOUNDS_LIKE', '["Won"]')) t (field, type, operator, operands);
SELECT logic, kept('[{"field": "Stage", "operator": "EQUAL", "operands": ["Won"]}, {"field": "Amount", "operator": "LESS_THAN", "operands": ["50"]},
                     {"field": "Amount", "operator": "IS_NULL"}]', logic) FROM unnest(ARRAY[NULL, '(1 AND 2) or 3', '4']) logic;
SELECT gives('Id', :'loads', step('X', 'sqlFilter', 'D', '{"sqlFilterExpression": "Amount * 2 > 10 and Stage != ''Lost''"}')) AS d1;

-- A relative range runs from the start of its first period to the end of its last.
CREATE TABLE moment AS SELECT now() + n * interval '1 day' AS at FROM generate_series(-900, 900) n;
SELECT first, last, gives('N', load('M', 'Moment', 'At'),
    step('F', 'filter', 'M', format('{"filterExpressions": [{"field": "At", "type": "DATETIME", "operator": "IN_RANGE",
        "operands": [{"type": "%s", "argument": -1}, {"type": "%s", "argument": 0}]}]}', first, last)::jsonb),
    step('X', 'aggregate', 'F', '{"aggregations": [{"action": "COUNT", "name": "N"}]}'))
    = (SELECT count(*)::text FROM moment WHERE at >= start AND at < after)
FROM (VALUES ('N_DAYS', 'N_DAYS', current_date - 1, current_date + 1),
             ('N_YEARS', 'N_MONTHS', date_trunc('year', now()) - interval '1 year', date_trunc('month', now()) + interval '1 month'),
             ('N_FISCAL_YEARS', 'N_QUARTERS', date_trunc('year', now() - interval '6 months') - interval '6 months',
              date_trunc('quarter', now()) + interval '3 months')) t (first, last, start, after);

-- Aggregates, and a pivot.
SELECT action, gives('V', :'loads', step('E', 'extractGrains', 'D', '{"grainExtractions": []}'), step('X', 'aggregate', 'E',
    jsonb_build_object('groupings', '[]'::jsonb, 'aggregations', jsonb_build_object('action', action, 'source', 'Amount', 'name', 'V'))))::numeric
    = answer
FROM (SELECT sum(amount), avg(amount), min(amount), max(amount), stddev(amount), stddev_pop(amount), variance(amount), var_pop(amount) FROM deal) s,
     LATERAL (VALUES ('SUM', sum), ('AVG', avg), ('MIN', min), ('MAX', max), ('COUNT', 3), ('UNIQUE', 3), ('MEDIAN', 20),
                     ('STDDEV', stddev), ('STDDEVP', stddev_pop), ('VAR', variance), ('VARP', var_pop)) t (action, answer);
SELECT gives('AccountId M', :'loads', step('X', 'aggregate', 'D',
    '{"groupings": ["AccountId"], "aggregations": [{"action": "MEDIAN", "source": "Amount", "name": "M"}]}'));
SELECT gives('AccountId Won Lost WonN LostN S', :'loads', step('X', 'aggregate', 'D', '{"groupings": ["AccountId"],
    "aggregations": [{"action": "SUM", "source": "Amount", "name": "S"}, {"action": "COUNT", "name": "N"}],
    "pivot_v2": {"sourceFields": ["Stage"], "valueCombinations": [["Won"], ["Lost"]],
                 "pivotFieldsInfo": {"S": [{"name": "Won"}, {"name": "Lost"}], "N": [{"name": "WonN"}, {"name": "LostN"}]}}}'));

-- An append keeps unmapped top fields, and drops unmapped bottom ones.
SELECT gives('Id Name Region Amount Stage', :'loads', step('X', 'appendV2', 'A D', '{"fieldMappings": [
    {"top": "Id", "bottom": "Id"}, {"top": "Name", "bottom": "Stage"}, {"bottom": "Amount"}, {"top": "Region", "bottom": "Gone"}]}'));
SELECT gives('Id Name Stage', :'loads', step('X', 'appendV2', 'A D', jsonb_build_object('allowImplicitDisjointSchema', disjoint)))
FROM unnest(ARRAY[true, false]) disjoint;

-- Casts, splits and date formats add fields.
CREATE TABLE typed (raw text);
INSERT INTO typed VALUES ('007.25'), ('1/2/24'), ('01/02/24'), ('a-b-c'), (NULL);
SELECT gives('Raw N E D', load('T', 'Typed', 'Raw'), step('X', 'typeCast', 'T', '{"fields": [
    {"name": "Raw", "newProperties": {"name": "N", "typeProperties": {"type": "NUMBER", "scale": 1}}},
    {"name": "Raw", "errorValue": "-1", "newProperties": {"name": "E", "typeProperties": {"type": "NUMBER"}}},
    {"name": "Raw", "newProperties": {"name": "D", "typeProperties": {"type": "DATE_ONLY", "format": "d/M/yy"}}}]}'));
SELECT gives('A B', load('T', 'Typed', 'Raw'), step('X', 'split', 'T', '{"sourceField": "Raw", "delimiter": "-", "targetFields": [{"name": "A"}, {"name": "B"}]}'));
SELECT gives('Raw D', load('T', 'Typed', 'Raw'), step('X', 'formatDate', 'T', '{"sourceField": "Raw", "targetField": {"name": "D"},
    "sourceFormats": [{"regex": "^[1-9]/[1-9]/\\d{2}$", "construction": ["M", "/", "d", "/", "yy"]}, {"construction": ["dd", "/", "MM", "/", "yy"]}],
    "targetFormat": {"construction": ["d", ".", "M", ".", "yyyy"]}}', schema::jsonb))
FROM unnest(ARRAY[NULL, '{"fields": [{"name": "D", "newProperties": {"typeProperties": {"type": "DATE_ONLY"}}}]}']) schema;
SELECT gives('YEAR QUARTER MONTH DAY HOUR FISCAL_YEAR FISCAL_MONTH DAY_EPOCH', :'loads', step('X', 'extractGrains', 'D', jsonb_build_object(
    'grainExtractions', jsonb_build_object('source', 'Closed', 'targets', jsonb_agg(jsonb_build_object('name', grain, 'grainType', grain))))))
FROM unnest('{YEAR,QUARTER,MONTH,DAY,HOUR,FISCAL_YEAR,FISCAL_MONTH,DAY_EPOCH}'::text[]) grain;

-- Buckets. A range has its start and not its end.
SELECT gives('Id Size Kind', :'loads', step('X', 'bucket', 'D', '{"fields": [
    {"name": "Size", "bucketsSetup": {"sourceField": {"name": "Amount", "type": "NUMBER"}, "defaultBucketValue": "big", "nullBucketValue": "none",
                                      "buckets": [{"value": "small", "rangeEnd": 20}, {"value": "middle", "rangeStart": 20, "rangeEnd": 100}]}},
    {"name": "Kind", "bucketsSetup": {"sourceField": {"name": "Stage", "type": "TEXT"}, "isPassthroughEnabled": true,
                                      "buckets": [{"value": "good", "sourceValues": ["Won", "Open"]}]}}]}'));
SELECT gives('Id B', :'loads', step('X', 'bucketV2', 'D', '{"sourceField": "Amount", "targetField": {"name": "B"}, "nullBucket": "none", "defaultBucket": "rest",
    "buckets": [{"value": "over 50", "terms": [{"operator": "GREATER_THAN", "opType": "NUMBER", "operands": ["50"]}]},
                {"value": "round", "booleanLogic": "1 OR 2", "terms": [{"operator": "EQUAL", "operands": ["20"]}, {"operator": "EQUAL", "operands": ["100"]}]}]}'::jsonb
    || jsonb_build_object('multiValueResult', several))) FROM unnest(ARRAY[false, true]) several;

-- External outputs, and a dataset that the recipe reads too.
CREATE TABLE firm (id text PRIMARY KEY, title text);
CREATE FUNCTION written(operation text, connector text DEFAULT 'SALESFORCE_OUTPUT') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE firm;
    INSERT INTO firm VALUES ('a1', 'Old'), ('z', 'Other');
    PERFORM recipe(load('A', 'Account', 'Id Name'), step('O', 'outputExternal', 'A', jsonb_build_object(
        'object', 'Firm', 'operation', operation, 'connectorType', connector, 'externalIdFieldName', CASE operation WHEN 'upsert' THEN 'Id' ELSE '' END,
        'fieldsMapping', '[{"sourceField": "Id", "targetField": "Id"}, {"sourceField": "Name", "targetField": "Title"}]'::jsonb)));
    CALL hierroll.run_definition('d');
    RETURN (SELECT string_agg(id || ' ' || title, ', ' ORDER BY id) FROM firm);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
SELECT written('upsert') UNION ALL SELECT written('update') UNION ALL SELECT written('insert')
UNION ALL SELECT written('', 'SNOWFLAKE_OUTPUT') UNION ALL SELECT written('');
SELECT recipe(load('A', 'Account', 'Id Name'), load_dataset('H', 'History'), step('U', 'appendV2', 'A H', '{}'),
              save('S', 'U', 'History', '{"rowLevelSecurityFilter": "true"}'), save('T', 'A', 'Closed', '{"rowLevelSecurityFilter": "false"}'));
CALL hierroll.run_definition('d');
CALL hierroll.run_definition('d');
SELECT count(*) AS "6" FROM "History";
SELECT relname, relrowsecurity FROM pg_class WHERE oid IN ('"History"'::regclass, '"Closed"'::regclass) ORDER BY 1;

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA recipe_actions CASCADE;
