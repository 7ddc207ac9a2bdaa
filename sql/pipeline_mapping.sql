-- What a pipeline writes to each column, its actions, and loops.
\pset format unaligned
\set SHOW_CONTEXT never
CREATE SCHEMA old;
CREATE SCHEMA "New";
SET search_path = old, "New";
CREATE VIEW counts AS
SELECT name, inserted, updated, deleted, unchanged, unresolved, unmatched FROM hierroll.executables WHERE pipeline = 'p';
CREATE PROCEDURE start_again() LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.drop_pipeline('p');
    CALL hierroll.create_pipeline('p', 'old', '"New"');
END $$;
CREATE FUNCTION build_and_run() RETURNS SETOF counts LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.build_pipeline('p');
    CALL hierroll.run_pipeline('p');
    RETURN QUERY TABLE counts;
END $$;

-- A source with other names and types.
CREATE TABLE old.customers (no int, title text, size smallint, born text, secret text);
CREATE TABLE old.calls (no int, customer bigint, "Who's there" text);
INSERT INTO old.customers VALUES (1, 'one', 1, '2001-01-01', 'x'), (2, 'two', 2, '2002-02-02', 'y');
INSERT INTO old.calls VALUES (10, 2, 'a'), (11, 1, 'b'), (12, NULL, 'c');
CREATE TABLE "New"."Client" (id serial PRIMARY KEY, "Ext Id" text UNIQUE, title varchar(5), size bigint, born date,
                             secret text DEFAULT 'hidden');
CREATE TABLE "New".call (id serial PRIMARY KEY, no int UNIQUE, client_id int REFERENCES "Client", "Who's there" text);
INSERT INTO "Client" ("Ext Id", title) VALUES ('local', 'mine'), ('C2', 'stale');
CALL hierroll.create_pipeline('p', 'old', '"New"');
CALL hierroll.add_object('p', 'call', 'no', source_object => 'calls');
CALL hierroll.add_object('p', '"Client"', 'Ext Id', 'customers', source_key => $$'C' || no$$);
CALL hierroll.build_pipeline('p');
SELECT name, field_mappings FROM hierroll.executables WHERE pipeline = 'p';
CALL hierroll.set_mapping('p', 'Client', 'born', 'born');
CALL hierroll.set_mapping('p', '"New"."Client"', 'secret', NULL);
-- The source has no column id, so its references hold the source key.
CALL hierroll.set_mapping('p', 'call', 'client_id', $$'C' || customer$$);
SELECT name, field_mappings FROM hierroll.executables WHERE pipeline = 'p';
SELECT * FROM build_and_run();
SELECT "Ext Id", title, size, to_char(born, 'YYYY'), secret FROM "Client" ORDER BY id;
CREATE VIEW old.callers AS SELECT no, "Ext Id", "Who's there" FROM call LEFT JOIN "Client" c ON c.id = client_id ORDER BY no;
TABLE callers;

-- A foreign key of the source says what its references name.
ALTER TABLE customers ADD UNIQUE (no);
ALTER TABLE calls ADD FOREIGN KEY (customer) REFERENCES customers (no);
CALL hierroll.set_mapping('p', 'call', 'client_id', 'customer');
SELECT * FROM build_and_run();

-- A constant, or a value from the target's parent table, is the target's own id.
CALL hierroll.set_mapping('p', 'call', 'client_id', '1');
CALL hierroll.run_pipeline('p');
TABLE callers;
CALL hierroll.set_mapping('p', 'call', 'client_id', $$(SELECT id FROM "Client" WHERE size = calls.no - 9) -- by size$$);
-- It sees the parents that this run writes.
INSERT INTO customers VALUES (3, 'three', 3);
CALL hierroll.run_pipeline('p');
TABLE callers;

-- A value is never cut short.
UPDATE customers SET title = 'two and more' WHERE no = 2;
CALL hierroll.run_pipeline('p');
UPDATE customers SET title = 'two' WHERE no = 2;

-- A new column waits for a build, and a lost one stops the run.
ALTER TABLE customers ADD phone text DEFAULT '555';
ALTER TABLE "Client" ADD phone text;
CALL hierroll.run_pipeline('p');
SELECT count(phone) FROM "Client";
SELECT * FROM build_and_run();
ALTER TABLE customers DROP phone;
CALL hierroll.run_pipeline('p');
SELECT * FROM hierroll.validate_pipeline('p');

-- Matching on the primary key keeps the ids, and moves the sequence past them.
CREATE TABLE old.node (id int, parent int, root int, label text);
INSERT INTO old.node VALUES (5, 7, 7, 'leaf'), (7, NULL, 7, 'root'), (9, 8, 7, 'stray');
CREATE TABLE "New".node (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, parent int REFERENCES "New".node,
                         root int NOT NULL REFERENCES "New".node, label text);
CALL start_again();
CALL hierroll.add_object('p', 'node', 'id');
SELECT * FROM build_and_run();
INSERT INTO "New".node (root, label) VALUES (7, 'next');
SELECT * FROM "New".node ORDER BY id;

-- A source of changes only finds the parents that the target has.
TRUNCATE old.node;
INSERT INTO old.node VALUES (5, 10, 7, 'moved'), (3, 5, 7, 'low');
SELECT * FROM build_and_run();
SELECT nextval('"New".node_id_seq') > 10;

-- Insert leaves old rows alone, update makes no new ones, and a name allows a second executable.
CREATE TABLE old.gone (id int);
INSERT INTO old.gone VALUES (9), (9), (99);
UPDATE old.node SET label = 'changed';
INSERT INTO old.node VALUES (20, 21, 7, 'new'), (21, 3, 7, 'newer');
CALL start_again();
CALL hierroll.add_object('p', 'node', 'id', source_object => 'gone', action => 'DELETE', name => 'removals');
CALL hierroll.add_object('p', 'node', 'id', action => 'update', criteria => 'id IN (3, 20)', name => 'edits');
CALL hierroll.add_object('p', 'node', 'id', action => 'insert');
SELECT * FROM build_and_run();
SELECT * FROM "New".node ORDER BY id;

-- An id that the target cannot make is copied to a new row only.
CREATE TABLE old.thing (id int PRIMARY KEY, code text UNIQUE, label text);
CREATE TABLE old.part (code text PRIMARY KEY, thing_id int REFERENCES old.thing);
CREATE TABLE "New".thing (LIKE old.thing INCLUDING ALL);
CREATE TABLE "New".part (code text PRIMARY KEY, thing_id int REFERENCES "New".thing);
INSERT INTO old.thing VALUES (1, 'a', 'A'), (2, 'b', 'B');
INSERT INTO old.part VALUES ('of a', 1), ('of b', 2);
INSERT INTO "New".thing VALUES (50, 'a', NULL);
CALL start_again();
CALL hierroll.add_object('p', 'part', 'code');
-- Without its parent in the pipeline, a reference is not copied.
SELECT * FROM build_and_run();
SELECT unmapped, (SELECT count(thing_id) FROM "New".part) FROM hierroll.executables WHERE pipeline = 'p';
CALL hierroll.add_object('p', 'thing', 'code');
SELECT * FROM build_and_run();
SELECT * FROM "New".part JOIN "New".thing t ON t.id = thing_id ORDER BY 1;

-- Foreign keys that share a remapped column, a partitioned parent, and a table that both sides use.
CREATE TABLE old.currency (id int PRIMARY KEY);
INSERT INTO currency VALUES (978);
CREATE TABLE old.company (id int, name text);
CREATE TABLE old.ledger (company_id int, code int, parent_code int, currency_id int REFERENCES currency);
INSERT INTO old.company VALUES (1, 'x'), (2, 'y');
INSERT INTO old.ledger VALUES (1, 11, 10, 978), (1, 10, NULL, 978), (2, 10, 11, NULL), (2, 11, NULL, NULL), (2, 12, 13, NULL);
CREATE TABLE "New".company (id int GENERATED BY DEFAULT AS IDENTITY (START 2) PRIMARY KEY, name text UNIQUE);
CREATE TABLE "New".ledger (company_id int REFERENCES "New".company, code int, parent_code int, currency_id int REFERENCES currency,
    PRIMARY KEY (company_id, code), FOREIGN KEY (company_id, parent_code) REFERENCES "New".ledger) PARTITION BY HASH (code);
CREATE TABLE "New".ledger_0 PARTITION OF "New".ledger FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE "New".ledger_1 PARTITION OF "New".ledger FOR VALUES WITH (MODULUS 2, REMAINDER 1);
SELECT * FROM hierroll.child_objects('"New".company');
CALL start_again();
CALL hierroll.add_object('p', 'ledger', '(company_id, code)', with_parents => true);
SELECT * FROM build_and_run();
SELECT name, code, parent_code, currency_id FROM "New".ledger JOIN "New".company ON id = company_id ORDER BY 1, 2;

-- A loop of NOT NULL references needs one that can be deferred.
CREATE TABLE old.hen (id int, name text, egg_id int);
CREATE TABLE old.egg (id int, name text, hen_id int);
INSERT INTO old.hen VALUES (1, 'h1', 2), (2, 'h2', 1);
INSERT INTO old.egg VALUES (1, 'e1', 1), (2, 'e2', 2);
CREATE TABLE "New".egg (id serial PRIMARY KEY, name text UNIQUE, hen_id int NOT NULL UNIQUE);
CREATE TABLE "New".hen (id int GENERATED ALWAYS AS IDENTITY (START 2) PRIMARY KEY, name text UNIQUE,
                        egg_id int NOT NULL REFERENCES "New".egg);
ALTER TABLE "New".egg ADD FOREIGN KEY (hen_id) REFERENCES "New".hen;
CALL start_again();
CALL hierroll.add_object('p', 'hen', 'name');
CALL hierroll.add_object('p', 'egg', 'name');
CALL hierroll.build_pipeline('p');
ALTER TABLE "New".egg ALTER CONSTRAINT egg_hen_id_fkey DEFERRABLE;
SELECT * FROM build_and_run();
SELECT h.name AS hen, e.name AS came_from, layer.name AS laid_by
FROM "New".hen h JOIN "New".egg e ON e.id = h.egg_id JOIN "New".hen layer ON layer.id = e.hen_id ORDER BY 1;
BEGIN;
CALL hierroll.run_pipeline('p');
TABLE counts;
-- The constraint is immediate again.
INSERT INTO "New".egg (hen_id) VALUES (99);
ROLLBACK;
INSERT INTO old.egg VALUES (3, 'e3', 3);
CALL hierroll.run_pipeline('p');
CALL start_again();
CALL hierroll.add_object('p', 'hen', 'name', action => 'delete');
CALL hierroll.add_object('p', 'egg', 'name', action => 'delete');
SELECT * FROM build_and_run();

-- Rows that outgrow memory: a long chain above one referenced row, half of it in the target already.
CREATE TABLE old.link AS SELECT i AS id, 'L' || i AS code, nullif(i - 1, 0) AS up FROM generate_series(1, 10000) i;
CREATE TABLE old.hook AS SELECT 'h' AS code, 9000 AS link_id;
CREATE TABLE "New".link (id serial PRIMARY KEY, code text UNIQUE, up int REFERENCES "New".link);
CREATE TABLE "New".hook (code text PRIMARY KEY, link_id int REFERENCES "New".link);
INSERT INTO "New".link (code) SELECT code FROM old.link WHERE id % 2 = 0;
CALL start_again();
CALL hierroll.add_object('p', 'hook', 'code', criteria => 'true', with_parents => true);
SET work_mem = '64kB';
SET hierroll.progress_interval = 0;
SELECT * FROM hierroll.validate_pipeline('p');
SELECT * FROM build_and_run();
RESET work_mem;
SELECT count(*) FROM "New".link c JOIN "New".link p ON p.id = c.up WHERE substr(c.code, 2)::int = substr(p.code, 2)::int + 1;

-- A key cannot wait for a reference to its own table.
CALL start_again();
CALL hierroll.add_object('p', 'link', 'up, code');
CALL hierroll.build_pipeline('p');

-- A sequence overrides the order where that is valid.
CALL start_again();
CALL hierroll.add_object('p', 'company', 'name', sequence => 10);
CALL hierroll.add_object('p', 'ledger', 'company_id, code');
CALL hierroll.add_object('p', 'node', 'id');
CALL hierroll.add_object('p', 'thing', 'code');
CALL hierroll.add_object('p', 'part', 'code', sequence => 2);
CALL hierroll.build_pipeline('p');
SELECT sequence, name FROM hierroll.executables WHERE pipeline = 'p';
CALL hierroll.remove_object('p', 'ledger');
CALL hierroll.add_object('p', 'ledger', 'company_id, code', sequence => 2);
CALL hierroll.add_object('p', 'ledger', 'company_id, code', sequence => 5);
CALL hierroll.build_pipeline('p');

CALL hierroll.drop_pipeline('p');
SET client_min_messages = warning;
DROP SCHEMA old, "New" CASCADE;
