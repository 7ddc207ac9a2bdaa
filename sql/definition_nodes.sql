-- Each kind of node, on rows few enough to work out by eye.
CREATE SCHEMA definition_nodes;
SET search_path = definition_nodes;
\set ECHO none
\i test/lib/dpe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

CREATE TABLE account (id int PRIMARY KEY, name text, region text);
INSERT INTO account VALUES (1, 'Acme', 'East'), (2, 'Bolt', 'West'), (3, 'Core', NULL);
CREATE TABLE deal (id text, account_id bigint, region varchar, amount numeric, closed date, won boolean, tags text[]);
INSERT INTO deal VALUES
    ('a', 1, 'East', 10, '2024-01-10', true, '{x,y}'), ('b', 1, 'West', 20, '2024-02-10', false, '{y}'),
    ('c', 1, 'East', 60, '2024-03-10', true, '{}'), ('d', 2, 'West', NULL, NULL, NULL, NULL),
    ('e', 9, NULL, 5, '2023-12-31', false, '{x,x,z}'), ('f', NULL, 'east', 5, '2024-01-10', true, '{z}');
SELECT source('A', 'Account', 'Id Text Account, Name Text, Region Text Home') AS accounts,
       source('D', 'Deal', 'Id Text, AccountId Text, Region Text, Amount Numeric, Closed Date, Won Text,
                            Tags MultiValue') AS deals \gset

-- Joins. Account 3 has no deal; e has an unknown account, and f has none.
SELECT type, define(:'accounts', :'deals', joined('J', type, 'A', 'D', 'Account AccountId', 'A Name, D Id')),
       rows_of('J', 'Name Id')
FROM unnest('{Inner,LeftOuter,RightOuter,Outer,Lookup}'::text[]) type;
-- Two keys: b is in another region than its account.
SELECT define(:'accounts', :'deals', joined('J', 'Inner', 'A', 'D', 'Account AccountId, Home Region', 'D Id')),
       rows_of('J', 'Id');
-- A lookup takes the match that is lowest by its fields in their order, whichever of them are used later.
SELECT define(:'accounts', :'deals', joined('J', 'Lookup', 'A', 'D', 'Account AccountId', 'A Name, D Won, D Amount'),
              grouped('G', 'J', '{}', 'Sum Amount Total')),
       rows_of('J', 'Name Won Amount'), rows_of('G', 'Total');
-- With multiple values it sums numbers, collects text, and takes the earliest date.
SELECT define(:'accounts', :'deals',
              joined('J', 'Lookup', 'A', 'D', 'Account AccountId', 'A Name, D Amount, D Region, D Closed, D Tags')
              + '{"hasLookUpMultipleValues": true}'),
       rows_of('J', 'Name Amount Region Closed Tags');

-- Multi-valued keys match by any member, and a row that matches twice counts once.
CREATE TABLE tag (name text, names text[], weight int);
INSERT INTO tag VALUES ('x', '{x,y}', 1), ('y', '{z}', 10), ('y', NULL, 10);
SELECT keys, define(:'deals', source('T', 'Tag', 'Name Text, Names MultiValue, Weight Numeric'),
                    joined('J', 'Lookup', 'D', 'T', keys, 'D Id, T Weight') + '{"hasLookUpMultipleValues": true}'),
       rows_of('J', 'Id Weight')
FROM unnest('{Tags Name,Tags Names}'::text[]) keys;
SELECT type, define(:'deals', source('T', 'Tag', 'Name Text'), joined('J', type, 'T', 'D', 'Name Tags', 'T Name, D Id')),
       rows_of('J', 'Name Id')
FROM unnest('{Inner,Lookup}'::text[]) type;

-- Filters. Text is case-sensitive, and the negative operators keep NULL.
SELECT criterion, define(:'deals', filter('F', 'D', criterion)), rows_of('F', 'Id')
FROM unnest(ARRAY['Region Equals East', 'Region NotEquals East', 'Amount GreaterThan 10',
                  'Amount GreaterThanOrEquals 10', 'Amount GreaterThanOrEqual 10', 'Amount LessThan 10',
                  'Closed LessThanOrEquals 2024-01-10', 'Closed LessThanOrEqual 2024-01-09', 'Region StartsWith E',
                  'Region EndsWith ast', 'Region Contains es', 'Region DoesNotContain es', 'Amount IsNull',
                  'AccountId IsNotNull', 'Won Equals true', 'AccountId Equals 2']) criterion;
SELECT operator, define(:'deals', node('filters', 'F', jsonb_build_object('sourceName', 'D', 'criteria',
           jsonb_build_object('sourceFieldName', 'Region', 'operator', operator, 'value', 'West, east')))),
       rows_of('F', 'Id')
FROM unnest('{In,NotIn}'::text[]) operator;
SELECT condition,
       define(:'deals', filter('F', 'D', 'Won Equals true, Amount GreaterThan 50, Amount LessThan 6', condition)),
       rows_of('F', 'Id')
FROM unnest(ARRAY['1 AND (2 OR 3)', '(1 AND 2) OR 3', NULL]) condition;

-- Appends go by name, and keep duplicates.
SELECT define(source('A', 'Account', 'Region Text, Id Text'), source('D', 'Deal', 'Id Text, Region Text'),
              appended('U', '{A,D,A}')), rows_of('U', 'Id Region');
SELECT define(:'accounts', source('T', 'Tag', 'Weight Numeric, Name Text'), appended('U', '{A,T}', true)),
       rows_of('U', 'Name Account Weight');
SELECT define(:'accounts', source('T', 'Tag', 'Weight Numeric, Name Text'), appended('U', '{A,T}'));
SELECT define(:'accounts', source('T', 'Tag', 'Weight Numeric Name'), appended('U', '{A,T}', true));

-- Aggregates. Account 1 has 10, 20 and 60: mean 30, and squared deviations of 1400.
SELECT define(:'deals', grouped('G', 'D', '{AccountId}', 'Sum Amount Sum, Count Amount Count, Count * Rows,
                  Unique Region Unique, Min Amount Min, Max Closed Max, Min Region First, Avg Amount Avg,
                  Std Amount Std, StdP Amount StdP, Var Amount Var, VarP Amount VarP, Stdp Amount Stdp'),
              grouped('All', 'D', '{}', 'Count Id Count, Unique Amount Unique, Max Region Last'),
              grouped('Keys', 'D', '{Won,Region}', ''));
SELECT rows_of('G', 'AccountId Sum Count Rows Unique Min Max First');
SELECT (r ->> 'Avg')::numeric = 30, (r ->> 'Var')::numeric = 700, round((r ->> 'VarP')::numeric, 6) = round(1400 / 3.0, 6),
       round((r ->> 'Std')::numeric, 6) = round(sqrt(700.0), 6), round((r ->> 'StdP')::numeric, 6) = round(sqrt(1400 / 3.0), 6),
       r -> 'Stdp' = r -> 'StdP'
FROM hierroll.preview('d', 'G') r WHERE r ->> 'AccountId' = '1';
SELECT rows_of('All', 'Count Unique Last'), rows_of('Keys', 'Won Region');

-- Formulas may use each other, in any order, and replace a field of the input.
SELECT define(:'deals', filter('F', 'D', 'Id Equals b'),
              formula('X', 'F', 'Early Numeric {Late} + {Amount}', 'Amount Numeric {Amount} * 2', 'Late Numeric 1',
                      'After Numeric {Amount} + {Early}', 'Day Date {Closed} + 19', 'At DateTime {Closed}',
                      'Label Text CONCAT({Id}, "-", {AccountId})')),
       rows_of('X', 'Early Amount After Day Label'),
       rows_of('X', 'At')::timestamptz = '2024-02-10 00:00Z';
-- Lengths and decimals: 0.625 rounds away from zero, and 1.25 needs three digits.
SELECT define(:'deals', formula('X', 'D', 'N Numeric 1') + '{"expressionFields": [
           {"alias": "N", "dataType": "Numeric", "length": 3, "decimalPlaces": 2, "expression": "{Amount} / 8"}]}',
              formula('Short', 'D', 'N Numeric 1') + '{"expressionFields": [
           {"alias": "N", "dataType": "Numeric", "length": 2, "decimalPlaces": 2, "expression": "{Amount} / 8"}]}'),
       rows_of('X', 'N');
SELECT rows_of('Short', 'N');
-- A formula never sees a row that a join before it removes.
SELECT define(:'deals', :'accounts', formula('T', 'D', 'Code Text IF({Id} == "e", "oops", "7")'),
              joined('J', 'Inner', 'T', 'A', 'AccountId Account', 'T Id, T Code'),
              formula('X', 'J', 'N Numeric {Code}'), filter('F', 'X', 'N Equals 7')), rows_of('F', 'Id');
-- EXPLODE multiplies rows even if its field is not used.
SELECT define(:'deals', formula('X', 'D', 'Tag Text EXPLODE({Tags})', 'Again Text EXPLODE({Tags})'),
              grouped('G', 'X', '{Id}', 'Count * Rows')), rows_of('G', 'Id Rows');

-- Compute-relative, by region with the largest amount first, and slice.
SELECT define(:'deals', filter('F', 'D', 'Amount IsNotNull'),
              formula('R', 'F', 'Row Numeric ROWNUMBER()', 'Before Text LAG({Id})', 'Next Numeric LEAD({Amount})')
              + '{"transformationType": "ComputeRelative", "partitionBy": ["Region"],
                  "orderBy": [{"name": "Amount", "orderType": "Descending"}]}',
              formula('Ranks', 'F', 'Rank Numeric RANK()', 'Dense Numeric DENSERANK()')
              + '{"transformationType": "ComputeRelative", "orderBy": [{"name": "Amount", "orderType": "Ascending"}]}',
              formula('Running', 'F', 'Total Numeric NULLVALUE(LAG({Total}), 0) + {Amount}',
                      'Trail Text CONCAT(LAG({Trail}), LEAD({Id}))', 'Half Numeric {Total} - {Amount}')
              + '{"transformationType": "ComputeRelative", "partitionBy": "AccountId", "orderBy": {"name": "Id"}}',
              node('transforms', 'S', '{"sourceName": "Ranks", "transformationType": "Slice", "droppedFields": [
                  {"sourceFieldName": "Tags"}, {"sourceFieldName": "Closed"}, {"sourceFieldName": "Dense"}]}'));
SELECT rows_of('R', 'Id Row Before Next');
SELECT rows_of('Ranks', 'Id Rank Dense');
SELECT rows_of('Running', 'Id Total Trail Half');
SELECT * FROM hierroll.preview('d', 'S') r WHERE r ->> 'Id' = 'c';

-- A node that is read twice is computed once: its random ids agree.
SELECT define(:'deals', formula('X', 'D', 'Key Text UUID()'), formula('Y', 'X', 'Other Text {Id}'),
              joined('J', 'Inner', 'X', 'Y', 'Key Key', 'X Id, Y Other')), rows_of('J', 'Id Other');
-- The SQL of a node runs by itself.
SELECT format('SELECT count(*), bool_and("Id" = "Other") FROM (%s) j', hierroll.definition_sql('d', 'J')) AS query \gset
:query;
SELECT (SELECT count(*) FROM hierroll.preview('d', 'J', row_limit => n)) FROM unnest('{0,2,NULL}'::int[]) n;
SELECT hierroll.preview('d', 'J', row_limit => -1);
SELECT hierroll.preview('d', 'j');

-- Variables of each type, with defaults.
SELECT define(:'deals', variable('Least', 'Numeric', '10'), variable('Since', 'Date', '2024-02-01'),
              variable('At', 'DateTime', '2024-01-10T00:00:01Z'), variable('Where', 'Text'),
              variable('Ids', 'Text', 'a,c') + '{"isMultiValue": true}',
              variable('Which', 'Filter', '{"filterCondition": "1", "criteria": [
                  {"sourceFieldName": "Id", "operator": "NotEquals", "value": "a", "sequence": "1"}]}'),
              formula('X', 'D', 'Ok Text {Amount} >= {$Least} && {Closed} >= {$Since}', 'Old Text {Closed} < {$At}'),
              filter('ByText', 'D', '') + '{"criteria": {"sourceFieldName": "Region", "operator": "Equals", "inputVariable": "Where"}}',
              filter('ByList', 'D', '') + '{"criteria": {"sourceFieldName": "Id", "operator": "In", "inputVariable": "Ids"}}',
              filter('Dynamic', 'D', '') + '{"isDynamicFilter": true, "filterParameterName": "Which"}');
SELECT variable, data_type, left(default_value, 20) FROM hierroll.definition_variables('d');
SELECT rows_of('X', 'Id Ok Old');
SELECT rows_of('X', 'Id Ok Old', '{"Least": 20.5, "Since": "2020-01-01", "At": "2024-01-10T01:00:00+01:00"}');
SELECT rows_of('ByText', 'Id', '{"Where": "West"}'), rows_of('ByText', 'Id', $${"Where": "x' OR true --"}$$);
SELECT rows_of('ByList', 'Id'), rows_of('ByList', 'Id', '{"Ids": "b, d"}'), rows_of('ByList', 'Id', '{"Ids": ["e"]}');
SELECT rows_of('Dynamic', 'Id'), rows_of('Dynamic', 'Id', '{"Which": {"filterCondition": "(1 AND 2) OR 3 OR 4", "criteria": [
    {"sourceFieldName": "Amount", "operator": "GreaterThan", "value": 9, "sequence": 1},
    {"sourceFieldName": "Closed", "operator": "LessThan", "value": "2024-02-01", "sequence": 2},
    {"sourceFieldName": "Id", "operator": "In", "value": "e, f", "sequence": 3},
    {"sourceFieldName": "Amount", "operator": "In", "value": "60.0,61", "sequence": 4}]}}');
SELECT hierroll.definition_sql('d', 'Dynamic') !~ '''a''' AS values_are_parameters;
SELECT rows_of('ByText', 'Id');
SELECT rows_of('X', 'Id', '{"least": 1}');
SELECT rows_of('X', 'Id', '{"Least": "many"}');
SELECT rows_of('X', 'Id', '{"Least": [1]}');
SELECT rows_of('X', 'Id', '[]');
SELECT rows_of('Dynamic', 'Id', '{"Which": "Id = 1"}');
SELECT rows_of('Dynamic', 'Id', '{"Which": {"criteria": [{"sourceFieldName": "Id; DROP TABLE deal", "operator": "IsNull"}]}}');

-- Rows that tie keep their order, in every field of a node, also when the sort goes to disk.
CREATE TABLE tied AS SELECT i % 3 AS part, i FROM generate_series(1, 6000) i;
SET work_mem = '64kB';
SELECT define(source('T', 'Tied', 'Part Numeric, I Numeric'),
              formula('R', 'T', 'Before Numeric LAG({I})', 'Twice Numeric LAG({Before})', 'Rank Numeric RANK()')
              + '{"transformationType": "ComputeRelative", "partitionBy": "Part", "orderBy": {"name": "Part"}}');
SELECT count(*) FILTER (WHERE "Before" = "I" - 3), count(*) FILTER (WHERE "Twice" = "I" - 6), max("Rank")
FROM hierroll.preview('d', 'R', row_limit => NULL) r, jsonb_to_record(r) x ("I" int, "Before" int, "Twice" int, "Rank" int);
RESET work_mem;

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA definition_nodes CASCADE;
