-- Flatten and hierarchical aggregates in recipes.
CREATE SCHEMA recipe_hierarchies;
SET search_path = recipe_hierarchies;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/recipe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on

\set ECHO none
\i examples/dreamhouse.sql
\set ECHO all

-- Salesforce's worked example, with and without the node itself.
CREATE FUNCTION flattened(object text, with_self boolean) RETURNS void VOLATILE
RETURN recipe(load('R', object, 'Id ParentId'), step('X', 'flatten', 'R', jsonb_build_object(
    'selfField', 'Id', 'parentField', 'ParentId', 'includeSelfId', with_self,
    'multiField', '{"name": "Roles"}'::jsonb, 'pathField', '{"name": "Path"}'::jsonb)), save('S', 'X', 'roles'));
SELECT flattened('Role', false);
CALL hierroll.run_definition('d');
SELECT "Id", "Path", "Roles" FROM roles ORDER BY 1;
SELECT flattened('Role', true);
CALL hierroll.run_definition('d');
SELECT "Id", "Path", "Roles" FROM roles ORDER BY 1;

-- A row below a missing parent, a loop and a row without an id stay, with no values.
CREATE TABLE broken (id text, parent_id text);
INSERT INTO broken VALUES ('r', NULL), ('a', 'r'), ('a', 'r'), ('o', 'gone'), ('p', 'o'), ('x', 'y'), ('y', 'x'), (NULL, 'r');
SELECT flattened('Broken', true);
SELECT rows_of('X', 'Id Path');

-- Totals have one row for each id, and include its own rows.
CREATE TABLE quota (id text, boss text, amount numeric, share numeric);
INSERT INTO quota VALUES ('a', NULL, 1, NULL), ('b', 'a', 10, NULL), ('b', 'a', 20, NULL), ('c', 'b', 100, NULL), ('d', 'a', NULL, NULL);
CREATE FUNCTION totalled(fields text, actions text[], more jsonb DEFAULT '{}') RETURNS text VOLATILE
RETURN gives(fields, load('Q', 'Quota', 'Id Boss Amount Share'), step('X', 'aggregate', 'Q', jsonb_build_object(
    'nodeType', 'HIERARCHICAL', 'selfField', 'Id', 'parentField', 'Boss',
    'aggregations', (SELECT jsonb_agg(jsonb_build_object('action', a, 'name', a, 'source', CASE WHEN a <> 'COUNT' THEN 'Amount' END))
                     FROM unnest(actions) a)) || more));
SELECT totalled('Id SUM COUNT MIN MAX UNIQUE', '{SUM,COUNT,MIN,MAX,UNIQUE}');
SELECT totalled('Id Boss SUM', '{SUM}', '{"groupings": ["Boss"]}');
SELECT totalled('Id', '{MEDIAN}');

-- c gives a quarter to b, and the rest to d.
TRUNCATE quota;
INSERT INTO quota VALUES ('a', NULL, 1, NULL), ('b', 'a', 10, 100), ('d', 'a', 0, 100), ('c', 'b', 100, 25), ('c', 'd', 100, 75);
SELECT totalled('Id SUM COUNT', '{SUM,COUNT}', '{"percentageField": "Share"}');
SELECT totalled('Id SUM', '{SUM}');

-- Rows that spill to disk, against the function that rolls up a table.
TRUNCATE quota;
INSERT INTO quota SELECT i, nullif(i / 3, 0), i % 101 FROM generate_series(1, 6000) i ORDER BY hashint4(i);
SET work_mem = '64kB';
SELECT totalled('Id SUM', '{MAX,SUM}') = string_agg(node_id || '|' || total_value, '  ' ORDER BY node_id || '|' COLLATE "C")
FROM hierroll.rollup('quota', 'quota', 'amount', id => 'id', parent => 'boss');
RESET work_mem;

-- One forest serves all the totals.
SELECT regexp_count(hierroll.definition_sql('d', 'X'), 'node_results') AS "1";

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA recipe_hierarchies CASCADE;
