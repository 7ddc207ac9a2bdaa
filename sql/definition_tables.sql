-- How a document's names find tables and columns.
CREATE SCHEMA definition_tables;
SET search_path = definition_tables;
\set ECHO none
\i test/lib/dpe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- What a definition needs can be listed before there are any tables.
SELECT define(source('C', 'Contact', 'LastName Text, Account.Owner.Name Text Owner, Region__r.Size__c Numeric Size'),
              formula('X', 'C', 'Due Date TODAY()'),
              writeback('W', 'X', 'Insert', 'Task', 'LastName Subject, Due ActivityDate, Owner Name Owner User'),
              writeback('Keep', 'X', NULL, 'Tasks', '') + '{"storageType": "Analytics"}');
SELECT * FROM hierroll.definition_tables('d');
SELECT hierroll.definition_graph('d');
CALL hierroll.run_definition('d');

-- A related field follows the foreign key, else the table of that name by its Id, without adding rows.
CREATE TABLE people (key uuid PRIMARY KEY, name text, full_name text);
CREATE TABLE account (id int PRIMARY KEY, owner_id uuid REFERENCES people);
CREATE TABLE region__c (id text, size__c float8);
CREATE TABLE contact ("Last_Name" text, accountid bigint, region__c int);
INSERT INTO people VALUES ('00000000-0000-0000-0000-000000000001', 'Olga', 'Olga Berg');
INSERT INTO account SELECT 1, key FROM people UNION ALL SELECT 2, NULL;
INSERT INTO region__c VALUES ('5', 2.5), ('5', 1.5);
INSERT INTO contact VALUES ('Ames', 1, 5), ('Best', 2, NULL), ('Cole', 3, 6);
SELECT rows_of('C', 'LastName Owner Size');
SELECT * FROM hierroll.definition_tables('d') WHERE found;

-- An exact name wins. Without one, two matches are an error.
ALTER TABLE contact ADD lastname text;
SELECT rows_of('C', 'LastName');
ALTER TABLE contact ADD "LastName" text DEFAULT 'exact';
SELECT rows_of('C', 'LastName');
CREATE TABLE con_tact ();
SELECT rows_of('C', 'LastName');
DROP TABLE con_tact;
ALTER TABLE contact DROP region__c;
SELECT rows_of('C', 'LastName');

-- Schemas and the mapping. The definition does not depend on the caller's search_path.
CREATE SCHEMA "Definition CRM";
CREATE TABLE "Definition CRM".customer (sfid text, boss text, "Account.Name" text);
INSERT INTO "Definition CRM".customer VALUES ('c1', '00000000-0000-0000-0000-000000000001', 'dotted');
CREATE TABLE "Definition CRM".copy (id text, name text);
CREATE VIEW upload AS SELECT 'from a file'::text AS line;
CALL hierroll.import_definition('d', document(
         source('A', 'Client', 'Id Text, Owner.Name Text Owner, Account.Name Text Dotted'),
         source('File', 'lines.csv', 'Line Text') + '{"type": "CSV"}',
         writeback('W', 'A', 'Insert', 'Copy', 'Id Id, Owner Name')),
     source_schema => 'definition_tables', target_schema => '"Definition CRM"', replace => true,
     mapping => '{"Client": "\"Definition CRM\".customer", "Client.Id": "sfid", "Client.OwnerId": "boss",
                  "Owner": "people", "Owner.Id": "key", "Owner.Name": "full_name", "File": "upload"}');
SELECT rows_of('A', 'Id Owner Dotted'), rows_of('File', 'Line');
SET search_path = pg_catalog;
CALL hierroll.run_definition('d');
SET search_path = definition_tables;
TABLE "Definition CRM".copy;
CALL hierroll.import_definition('bad', document(source('A', 'Account', 'Id Text')), mapping => '{"Account": 1}');

-- A key that is nearly one of the document's names is refused. Any other unused key gets a warning.
SELECT document(source('A', 'Account', 'Id Text, Name Text')) AS accounts \gset
CALL hierroll.import_definition('d', :'accounts', mapping => '{"Acount": "people"}', replace => true);
CALL hierroll.import_definition('d', :'accounts', mapping => '{"Account.Nmae": "full_name"}', replace => true);
CALL hierroll.import_definition('d', :'accounts', mapping => '{"account.name": "full_name", "Accounts": "x", "Account": "people",
                                                              "Lead": "y"}', replace => true);

-- The mapping of an object leaves a dataset of the same name alone.
CALL hierroll.import_definition('d', document(
         source('P', 'Person', 'Name Text'), formula('X', 'P', 'Size Numeric LENGTH({Name})'),
         writeback('W', 'X', NULL, 'Person', '') + '{"storageType": "Analytics"}',
         source('Stored', 'Person', 'Size Numeric') + '{"type": "Analytics"}'), mapping => '{"Person": "people"}', replace => true);
CALL hierroll.run_definition('d');
SELECT *, rows_of('Stored', 'Size') FROM "Person";

-- Column types. Text is case-sensitive whatever its collation, and a declared type converts.
CREATE DOMAIN code AS int;
CREATE TYPE mood AS ENUM ('glad');
CREATE TABLE odd (a code, b mood, c char(4), d text COLLATE "C", e text COLLATE "POSIX", f text, g timestamptz, h numeric);
INSERT INTO odd VALUES (7, 'glad', 'ab', 'x', 'x', ' 1.50', '2024-03-01 23:30-05', 12.0);
SELECT define(source('O', 'Odd', 'A Text, B Text, C Text, D Text, E Text, F Numeric, G Date, H Text'),
              formula('X', 'O', 'Same Text {D} == {E}', 'Both Text CONCAT({A}, {C}, {B})')),
       rows_of('X', 'Both Same F G H');

-- Without declared types they follow the columns, and an integer can meet text.
SELECT define(source('A', 'Account', 'Id'), source('C', 'Odd', 'A'), source('R', 'Region__c', 'Id'),
              formula('X', 'C', 'Id Numeric {A}'), source('N', 'Odd', 'A') + '{"fields": {"name": "A", "alias": "Id"}}',
              appended('U', '{N,A,R}'), joined('J', 'Inner', 'N', 'U', 'Id Id', 'N Id'), appended('Bad', '{X,R}', true));
SELECT * FROM hierroll.preview('d', 'U') r ORDER BY r;
SELECT * FROM hierroll.preview('d', 'J');
SELECT * FROM hierroll.preview('d', 'Bad');

-- Names stay names in SQL and in the diagram.
CREATE TABLE "x"";--" ("a"" FROM b" int);
INSERT INTO "x"";--" VALUES (1);
SELECT define(node('datasources', E'"]) --> <b>\n#1; DROP', '{"sourceName": "x\";--", "fields": {"name": "a\" FROM b"}}'),
              writeback('s', E'"]) --> <b>\n#1; DROP', NULL, 'it''s', '') + '{"storageType": "Analytics"}');
CALL hierroll.run_definition('d');
TABLE "it's";
SELECT hierroll.definition_graph('d');
DROP TABLE "Definition CRM".customer, "Definition CRM".copy;
DROP SCHEMA "Definition CRM";

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA definition_tables CASCADE;
