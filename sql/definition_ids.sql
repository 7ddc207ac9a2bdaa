-- The 15-character and the 18-character form of an id are equal wherever a definition compares ids.
CREATE SCHEMA definition_ids;
SET search_path = definition_ids;
\set ECHO none
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\i test/lib/recipe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- A chain of four, and a root whose id differs from the first only in case and whose parent is the empty id.
CREATE TABLE account (name, id, parent_id, amount) AS
VALUES ('top', '001A00000000001IAA', NULL, 1), ('mid', '001A00000000002IAA', '001A00000000001', 10),
       ('low', '001A00000000003', '001A00000000002IAA', 100), ('other', '001a00000000001AAA', '000000000000000AAA', 1000),
       ('word', 'Recommendations', '001A00000000003IAA', 10000);

-- Paths spell each id as its own row does.
SELECT define(source('A', 'Account', 'Name Text, Id Text, ParentId Text, Amount Numeric'),
              node('hierarchyPaths', 'H', '{"sourceName": "A", "selfFieldName": "Id", "parentFieldName": "ParentId",
                   "hierarchyFieldName": "Path", "isSelfFieldValueIncluded": true,
                   "aggregateFields": [{"aggregateFunction": "Sum", "sourceFieldName": "Amount", "alias": "Total"}]}'));
SELECT string_to_table(rows_of('H', 'Name Total Path'), '  ');

-- Rows that spell one node in both ways give one node, one group and one partition.
CREATE TABLE sale (n, account_id, parent_id, amount) AS
VALUES (1, '001A00000000001', NULL, 1), (2, '001A00000000001IAA', NULL, 10), (3, '001a00000000001', NULL, 100),
       (4, '001A00000000002IAA', '001A00000000001', 1000), (5, '001A00000000002', '001A00000000001IAA', 10000);
SELECT load('S', 'Sale', 'N AccountId ParentId Amount') AS sales, load('A', 'Account', 'Name Id ParentId') AS accounts \gset
SELECT gives('AccountId Total Ids', :'sales', step('X', 'aggregate', 'S', '{"nodeType": "HIERARCHICAL", "selfField": "AccountId",
    "parentField": "ParentId", "groupings": ["AccountId", "ParentId"],
    "aggregations": [{"action": "SUM", "source": "Amount", "name": "Total"}, {"action": "UNIQUE", "source": "AccountId", "name": "Ids"}]}'));
SELECT gives('AccountId Total', :'sales', step('X', 'aggregate', 'S',
    '{"groupings": ["AccountId"], "aggregations": [{"action": "SUM", "source": "Amount", "name": "Total"}]}'));
SELECT gives('Ids', :'sales', step('X', 'aggregate', 'S', '{"aggregations": [{"action": "UNIQUE", "source": "AccountId", "name": "Ids"}]}')) AS "3";
SELECT gives('N Nth', :'sales', step('X', 'computeRelative', 'S', '{"partitionBy": ["AccountId"], "orderBy": [{"fieldName": "N"}],
    "fields": [{"name": "Nth", "type": "NUMBER", "formulaExpression": "row_number()"}]}'));

-- The members of a multi-valued key, on either side. The top has three accounts below it.
SELECT step('F', 'flatten', 'A', '{"selfField": "Id", "parentField": "ParentId", "multiField": {"name": "Above"}}') AS flatten \gset
SELECT gives('S.N Name', :'accounts', :'sales', :'flatten', join_on('X', 'INNER', 'F S', 'Above', 'AccountId', 'S'));
SELECT gives('N F.Name', :'accounts', :'sales', :'flatten', join_on('X', 'INNER', 'S F', 'AccountId', 'Above', 'F'));

-- Each formula holds for the first three pairs, and not for the fourth, whose ids differ in case, or the fifth, which is no id.
CREATE TABLE pair (n, a, b) AS
VALUES (1, '001A00000000001', '001A00000000001IAA'), (2, '001A00000000001IAA', '001A00000000001'),
       (3, '001A00000000001', '001A00000000001'), (4, '001a00000000001', '001A00000000001IAA'),
       (5, '001A00000000001XYZ', '001A00000000001');
SELECT gives('N', load('P', 'Pair', 'N A B'), step('X', 'sqlFilter', 'P', jsonb_build_object('sqlFilterExpression', test))), test
FROM unnest(ARRAY['A = B', 'not (A != B)', $$A in ('x', B)$$, 'case A when B then true else false end', 'array_contains(array(A), B)',
                  'array(A) = B', 'A = array(B)', 'array(A) = array(B)', $$A = '001A00000000001'$$, $$'001A00000000001IAA' = A$$,
                  $$not (A <> '001A00000000001IAA')$$, $$A in ('001A00000000001IAA', 'x')$$, $$array(A) in ('001A00000000001')$$,
                  $$case A when '001A00000000001IAA' then true else false end$$]) test;
SELECT gives('N', load('P', 'Pair', 'N A'), step('X', 'filter', 'P',
    '{"filterExpressions": [{"field": "A", "type": "TEXT", "operator": "EQUAL", "operands": ["001A00000000001IAA"]}]}'));
SELECT define(source('P', 'Pair', 'N Numeric, A Text, B Text'), variable('Which', 'Text', '001A00000000001IAA'),
              formula('X', 'P', 'Same Boolean {A} == {B}', 'Given Boolean {A} == {$Which}', 'Turned Boolean {$Which} == {A}'));
SELECT rows_of('X', 'N Same Given Turned');
SELECT flow(digest('P', 'Pair', 'N, A, B'), action('Saql', 'filter', $${"source": "P", "saqlFilter": "'A' == 'B'"}$$),
            action('Compact', 'filter', '{"source": "P", "filter": "A:EQ:001A00000000001IAA"}'),
            action('Soql', 'sfdcDigest', $${"object": "Pair", "fields": [{"name": "N"}], "complexFilterConditions": "A = '001A00000000001IAA'"}$$));
SELECT rows_of(node, 'N'), node FROM unnest('{Saql,Compact,Soql}'::text[]) node;

-- A writeback's key takes the form that its target has.
CREATE TABLE change (id, note) AS VALUES ('001A00000000001', 'one'), ('001A00000000002IAA', 'two'), ('001a00000000001', 'new');
CREATE TABLE kept (id, note) AS VALUES ('001A00000000001IAA', 'old'), ('001A00000000002IAA', 'old');
SELECT define(source('C', 'Change', 'Id Text, Note Text'), writeback('W', 'C', 'Upsert', 'Kept', 'Id Id, Note Note'));
CALL hierroll.run_definition('d');
SELECT * FROM kept ORDER BY note;
UPDATE kept SET id = left(id, 15), note = 'old';
CALL hierroll.run_definition('d');
SELECT * FROM kept ORDER BY note;

-- A target that has both is refused, however late the other form comes, and the hint mends it.
INSERT INTO kept SELECT lpad(i::text, 15, '0') FROM generate_series(1, 1000) i;
INSERT INTO kept VALUES ('001A00000000009IAA');
CALL hierroll.run_definition('d');
UPDATE kept SET id = hierroll.formula_long_id(id);
CALL hierroll.run_definition('d');
SELECT count(*) AS "1004" FROM kept;

-- An empty target gets one form from a source that has both, and a word of 15 letters stays as it is.
TRUNCATE kept;
INSERT INTO change VALUES ('Recommendations', 'word');
CALL hierroll.run_definition('d');
CALL hierroll.run_definition('d');
SELECT * FROM kept ORDER BY note;

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA definition_ids CASCADE;
