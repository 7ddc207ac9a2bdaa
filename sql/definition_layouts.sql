-- The same records give the same results in each layout that exports have.
CREATE SCHEMA definition_layouts;
SET search_path = definition_layouts;
\set ECHO none
\i test/lib/plans.sql
\i test/lib/dpe.sql
\i test/lib/dataflow.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- Deal 4 and account 3 are deleted. Deal 2 has its account's short id, and deal 5 has no account.
CREATE TABLE accounts (n, id, name, parent, deleted) AS
VALUES (1, '001A00000000001IAA', 'Acme', NULL, false), (2, '001A00000000002IAA', 'Bolt', '001A00000000001IAA', false),
       (3, '001A00000000003IAA', 'Gone', NULL, true);
CREATE TABLE deals (n, id, account, amount, cost, closed, won, deleted) AS
VALUES (1, 'd1', '001A00000000001IAA', 1000, 200, date '2024-03-01', true, false),
       (2, 'd2', '001A00000000001', 900, 1000, '2023-12-31', true, false),
       (3, 'd3', '001A00000000002IAA', 80, NULL, NULL, false, false),
       (4, 'd4', '001A00000000002IAA', 7, 1, '2024-01-01', true, true),
       (5, 'd5', NULL, NULL, 5, '2024-01-01', false, false),
       (6, 'd6', '001A00000000003IAA', 30, 4, '2024-06-30', true, false);

CREATE SCHEMA typed;
CREATE TABLE typed."Account" ("Id", "Name", "ParentId") AS SELECT id, name, parent FROM accounts WHERE NOT deleted;
CREATE TABLE typed."Opportunity" ("Id", "AccountId", "Amount", "Cost__c", "CloseDate", "IsWon") AS
SELECT id, account, amount::numeric, cost::numeric, closed, won FROM deals WHERE NOT deleted;
CREATE SCHEMA loader;
CREATE TABLE loader.account ("ID", "NAME", "PARENTID", "ISDELETED") AS
SELECT id, name, concat(parent), deleted::text FROM accounts;
CREATE TABLE loader.opportunity ("ID", "ACCOUNTID", "AMOUNT", "COST__C", "CLOSEDATE", "ISWON", "ISDELETED") AS
SELECT id, concat(account), concat(amount || '.0'), concat(cost || '.0'), concat(to_char(closed, 'YYYY-MM-DD')), won::text,
       deleted::text FROM deals;
CREATE SCHEMA heroku;
CREATE TABLE heroku.account (id, sfid, name, parentid, isdeleted, _hc_lastop) AS
SELECT n, id::varchar(18), name::varchar(255), parent::varchar(18), deleted, 'SYNCED' FROM accounts;
CREATE TABLE heroku.opportunity (id, sfid, accountid, amount, cost__c, closedate, iswon, isdeleted) AS
SELECT n, id::varchar(18), account::varchar(18), amount::float8, cost::float8, closed, won, deleted FROM deals;
ALTER TABLE heroku.account ADD PRIMARY KEY (id), ADD UNIQUE (sfid);
CREATE SCHEMA fivetran;
CREATE TABLE fivetran.account (id, name, parent_id, is_deleted, _fivetran_deleted) AS
SELECT id, name, parent, false, deleted FROM accounts;
CREATE TABLE fivetran.opportunity (id, account_id, amount, cost_c, close_date, is_won, is_deleted, _fivetran_deleted) AS
SELECT id, account, amount::numeric(18, 2), cost::numeric(18, 2), closed, won, deleted, false FROM deals;
ALTER TABLE fivetran.account ADD PRIMARY KEY (id);

-- Each different outcome of a node of "d", with the layouts that have it. Trailing zeros do not count.
CREATE FUNCTION outcome(layout text, node text, fields text, arguments text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL import_with(format('source_schema => %L%s', layout, ', ' || arguments));
    RETURN regexp_replace(rows_of(node, fields), '[.]0+\y', '', 'g');
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
CREATE FUNCTION outcomes(node text, fields text, arguments text DEFAULT NULL) RETURNS SETOF text BEGIN ATOMIC
    SELECT string_agg(layout, ' ' ORDER BY layout) || ': ' || outcome
    FROM unnest('{typed,loader,heroku,fivetran}'::text[]) layout, outcome(layout, node, fields, arguments)
    GROUP BY outcome ORDER BY 1;
END;

-- A DPE definition declares its types. Acme has won 1000 + 900.
SELECT define(source('O', 'Opportunity', 'Id Text, AccountId Text, Amount Numeric, IsWon Text, Account.Name Text Name, Account.Parent.Name Text Top'),
              source('A', 'Account', 'Id Text, Name Text'), filter('Won', 'O', 'IsWon Equals true'),
              joined('J', 'Inner', 'Won', 'A', 'AccountId Id', 'A Name, Won Amount'), grouped('G', 'J', '{Name}', 'Sum Amount Total'),
              filter('Orphans', 'O', 'AccountId IsNull'), filter('Short', 'O', 'AccountId Equals 001A00000000001'),
              filter('Others', 'O', 'AccountId NotIn 001A00000000001IAA'),
              joined('Pairs', 'Inner', 'Orphans', 'O', 'AccountId AccountId', 'O Id'));
SELECT outcomes('G', 'Name Total');
SELECT outcomes('O', 'Id Name Top');
SELECT node, outcomes(node, 'Id') FROM unnest('{Orphans,Short,Others}'::text[]) node;
SELECT outcome('loader', 'Pairs', 'Id', NULL) IS NULL AS blanks_match_nothing;

-- A dataflow uses Amount as a number, which settles Cost too.
SELECT digest('O', 'Opportunity', 'Id, AccountId, Amount, Cost__c, CloseDate') AS deals, digest('A', 'Account', 'Id, Name') AS accounts,
       action('Sums', 'augment', '{"left": "A", "right": "O", "left_key": ["Id"], "right_key": ["AccountId"],
              "relationship": "O", "right_select": ["Amount"], "operation": "LookupMultiValue"}') AS sums,
       action('Gains', 'filter', '{"source": "O", "saqlFilter": "Amount > Cost__c"}') AS gains,
       action('Ranks', 'computeRelative', '{"source": "O", "orderBy": [{"name": "Amount"}], "computedFields": [
              {"name": "Before", "expression": {"sourceField": "Id", "offset": "previous()"}}]}') AS ranks \gset
SELECT flow(:'deals', :'accounts', :'sums', :'gains', :'ranks', action('C', 'computeExpression', $${"source": "O", "computedFields": [
    {"name": "Twice", "type": "Numeric", "saqlExpression": "Amount * 2"}, {"name": "Year", "saqlExpression": "CloseDate_Year"}]}$$));
SELECT outcomes('Sums', 'Name O.Amount');
SELECT outcomes('Gains', 'Id');
SELECT outcomes('Ranks', 'Id Before');
SELECT outcomes('C', 'Id Twice Year');
SELECT outcomes('C', 'Id Amount Twice', 'null_measures => false');

-- Where nothing tells, one error has all the fields, and its hint works.
SELECT flow(:'deals', :'accounts', :'sums', :'gains', :'ranks');
SELECT outcomes('Gains', 'Id');
CALL import_with($$source_schema => 'loader'$$);
SELECT rows_of('Sums', 'Name');
\set types 'types => ''{"Opportunity.Amount": "numeric", "Opportunity.Cost__c": "numeric"}'''
SELECT outcomes('Gains', 'Id', :'types'), outcomes('Sums', 'Name O.Amount', :'types');
SELECT outcome('loader', 'Sums', 'Name O.Amount', $$types => '{"Opportunity.Amount": "text", "Opportunity.Cost__c": "text"}'$$);
CALL import_with($$types => '{"Opportunity.Amont": "numeric"}'$$);
CALL import_with($$types => '{"Opportunity.Amount": "float"}'$$);
CALL import_with($$types => '{"Amount": "numeric"}'$$);
SELECT flow(:'deals', :'accounts', :'sums');
SELECT outcomes('Sums', 'Name O.Amount');
SELECT flow(:'deals', :'ranks');
SELECT outcomes('Ranks', 'Id Before');
SELECT flow(:'deals', action('F', 'filter', '{"source": "O", "filter": "Amount:EQ:900"}'));
SELECT outcomes('F', 'Id');

-- A dataset hands the question on for a field that it was given, and not for text that was computed.
SELECT flow(:'deals', action('C', 'computeExpression', '{"source": "O", "computedFields": [{"name": "Year", "type": "Text", "saqlExpression": "CloseDate_Year"}]}'),
            action('R', 'sfdcRegister', '{"source": "C", "alias": "kept"}'));
CALL import_with($$source_schema => 'loader'$$);
CALL hierroll.run_definition('d');
SELECT flow(action('K', 'edgemart', '{"alias": "kept"}'),
            action('F', 'filter', $${"source": "K", "saqlFilter": "Amount > Cost__c && Year >= \"2024\""}$$));
SELECT outcome('loader', 'F', 'Id', NULL);
SELECT outcome('loader', 'F', 'Id', $$types => '{"kept.Amount": "numeric", "kept.Cost__c": "numeric"}'$$);

-- Words and dates need no type. A lookup takes the same one of several matches.
SELECT flow(:'deals', :'accounts',
    action('Names', 'augment', '{"left": "O", "right": "A", "left_key": ["AccountId"], "right_key": ["Id"],
           "relationship": "A", "right_select": ["Name"], "operation": "LookupMultiValue"}'),
    action('One', 'augment', '{"left": "A", "right": "O", "left_key": ["Id"], "right_key": ["AccountId"],
           "relationship": "O", "right_select": ["Amount"]}'),
    digest('Since', 'Opportunity', 'Id', '{"complexFilterConditions": "CloseDate >= 2024-01-01T00:00:00Z"}'),
    digest('Past', 'Opportunity', 'Id', '{"filterConditions": [{"field": "CloseDate", "operator": "=", "value": "LAST_N_YEARS:900"},
                                                               {"field": "Cost__c", "operator": ">", "value": 30}]}'));
SELECT outcomes('Names', 'Id A.Name');
SELECT outcomes('One', 'Name O.Amount');
SELECT outcomes('Since', 'Id'), outcomes('Past', 'Id');

-- A write finds Heroku Connect's row by sfid, and a mapping still decides.
SELECT define(source('A', 'Account', 'Id Text'), formula('F', 'A', 'Name Text "was " & {Id}'),
              writeback('W', 'F', 'Update', 'Account', 'Id Id, Name Name'));
CALL import_with($$source_schema => 'heroku'$$);
CALL hierroll.run_definition('d');
SELECT id, name FROM heroku.account ORDER BY id;
SELECT outcome('heroku', 'A', 'Id', $$mapping => '{"Account.Id": "id"}'$$);

-- One short id among thousands is found, and a variable may hold either form.
CREATE TABLE holder (id text PRIMARY KEY);
INSERT INTO holder SELECT lpad(i::text, 15, '0') || 'AAA' FROM generate_series(1, 3000) i;
CREATE TABLE child AS SELECT CASE WHEN id LIKE '%3000AAA' THEN left(id, 15) ELSE id END AS ref__c FROM holder ORDER BY id;
SELECT define(source('P', 'Holder', 'Id Text'), source('C', 'Child', 'Ref__c Text'), variable('Which', 'Text'),
              joined('J', 'Inner', 'C', 'P', 'Ref__c Id', 'P Id'), grouped('G', 'J', '{}', 'Count Id N'),
              node('filters', 'F', '{"sourceName": "P", "criteria": [{"sourceFieldName": "Id", "operator": "Equals", "inputVariable": "Which"}]}'),
              filter('One', 'P', 'Id Equals 000000000000007AAA'));
SELECT rows_of('G', 'N'), rows_of('F', 'Id', '{"Which": "000000000000007"}'), rows_of('F', 'Id', '{"Which": ""}');

-- That holds in an indexed column too, and in an Id.
CREATE INDEX ON child (ref__c);
SELECT rows_of('G', 'N');
UPDATE child SET ref__c = ref__c || 'AAA' WHERE length(ref__c) = 15;
UPDATE holder SET id = left(id, 15) WHERE id LIKE '%2999AAA';
SELECT rows_of('G', 'N');

-- Neither blanks nor the forms of ids cost a filter its index.
ANALYZE holder;
SELECT count_in_plan(hierroll.definition_sql('d', 'One'), 'holder_pkey') > 0;

-- An unmatched number is NULL, or 0 without null measures. Text stays NULL.
CREATE TABLE item (k, price) AS VALUES ('a', 100), ('z', 100), (NULL, NULL);
CREATE TABLE rebate (k, off, note) AS VALUES ('a', 5.5, 'x');
SELECT flow(digest('I', 'Item', 'K, Price'), digest('R', 'Rebate', 'K, Off, Note'),
    action('J', 'augment', '{"left": "I", "right": "R", "left_key": ["K"], "right_key": ["K"], "relationship": "R", "right_select": ["Off", "Note"]}'),
    action('C', 'computeExpression', $${"source": "J", "computedFields": [{"name": "Net", "type": "Numeric", "saqlExpression": "Price - 'R.Off'"}]}$$));
SELECT rows_of('C', 'K Net R.Note');
CALL import_with('null_measures => false');
SELECT rows_of('C', 'K Net R.Note');

-- Fivetran's history mode, and a flag that is neither true nor false.
CREATE TABLE version (name, _fivetran_active) AS VALUES ('old', false), ('new', true);
SELECT flow(digest('V', 'Version', 'Name')), rows_of('V', 'Name');
ALTER TABLE version ADD is_deleted text DEFAULT 'maybe';
SELECT rows_of('V', 'Name');

-- Standard relationships need no foreign key.
CREATE TABLE "user" (id, name) AS VALUES ('u', 'Ann');
CREATE TABLE "case" (id, subject, ownerid, parentid) AS VALUES ('1', 'Fire', 'u', ''), ('2', 'Smoke', NULL, '1'), ('', 'Blank', NULL, NULL);
CREATE TABLE case_comment (parent_id) AS VALUES ('2');
SELECT define(source('C', 'Case', 'Subject Text, Owner.Name Text Owner, Parent.Subject Text Parent'),
              source('M', 'CaseComment', 'Parent.Parent.Owner.Name Text Owner'));
SELECT rows_of('C', 'Subject Owner Parent'), rows_of('M', 'Owner');

SET client_min_messages = warning;
CALL hierroll.drop_definition('d');
DROP SCHEMA definition_layouts, typed, loader, heroku, fivetran CASCADE;
