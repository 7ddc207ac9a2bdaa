-- A pipeline reads the names of schemas and tables by SQL's rules, whichever of them exist.
\pset format unaligned
\set SHOW_CONTEXT never
CREATE SCHEMA "From Here";
CREATE SCHEMA "Twin";
CREATE SCHEMA twin;
CREATE TABLE "From Here"."Sales Team" (id int PRIMARY KEY, code text);
CREATE TABLE "From Here"."Rep" (code text, team_id int);
CREATE TABLE "Twin"."Sales Team" (id serial PRIMARY KEY, code text UNIQUE, note text);
CREATE TABLE "Twin"."Rep" (code text UNIQUE, team_id int REFERENCES "Twin"."Sales Team");
CREATE TABLE "Twin".rep (code text UNIQUE);
INSERT INTO "From Here"."Sales Team" VALUES (7, 'west');
INSERT INTO "From Here"."Rep" VALUES ('ann', 7);
CREATE VIEW twin.schemas AS
SELECT source_schema, target_schema FROM hierroll.pipeline JOIN hierroll.stored_object o ON o.id = object_id WHERE o.name = 'names';

CALL hierroll.create_pipeline('names', 'From Here', 'twin');
CALL hierroll.create_pipeline('names', '""', 'twin');
CALL hierroll.create_pipeline('names', 'twin.rep', 'twin');
CALL hierroll.create_pipeline('names', '"From Here"', 'Twin');
TABLE twin.schemas;
CALL hierroll.create_pipeline('names', '"From Here"', '"Twin"', replace => true);
TABLE twin.schemas;

-- The default source has the target's exact name.
CALL hierroll.add_object('names', 'Sales Team', 'code');
CALL hierroll.add_object('names', 'Rep', 'code');
CALL hierroll.add_object('names', 'Rep', 'code', source_object => '"Rep"');
CALL hierroll.add_object('names', '"Rep"', 'code', with_parents => true);

-- An executable goes by its own name or by its table's, even one that with_parents added.
CALL hierroll.set_mapping('names', 'Sales Team', 'note', $$'first'$$);
CALL hierroll.set_mapping('names', '"Twin"."Sales Team"', 'note', 'upper(code)');
CALL hierroll.remove_object('names', 'no such', if_exists => true);
CALL hierroll.build_pipeline('names');
SELECT name, target_object, source_object, field_mappings FROM hierroll.executables WHERE pipeline = 'names';
CALL hierroll.run_pipeline('names');
SELECT r.code, t.* FROM "Twin"."Rep" r JOIN "Twin"."Sales Team" t ON t.id = r.team_id;
CALL hierroll.remove_object('names', 'Rep');
CALL hierroll.build_pipeline('names');
SELECT name FROM hierroll.executables WHERE pipeline = 'names';

CALL hierroll.drop_pipeline('names');
SET client_min_messages = warning;
DROP SCHEMA "From Here", "Twin", twin CASCADE;
