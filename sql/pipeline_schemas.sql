-- Schemas in which a copy could go wrong without an error.
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
CREATE EXTENSION citext;
CREATE ROLE regress_seeder;
CREATE SCHEMA here AUTHORIZATION regress_seeder;
CREATE SCHEMA there AUTHORIZATION regress_seeder;
SET ROLE regress_seeder;
SET search_path = here, public;
CREATE PROCEDURE start() LANGUAGE sql AS $$
    CALL hierroll.drop_pipeline('seed');
    CALL hierroll.create_pipeline('seed', 'here', 'there');
$$;
CREATE PROCEDURE go() LANGUAGE sql AS $$
    CALL hierroll.build_pipeline('seed');
    CALL hierroll.run_pipeline('seed');
$$;
CALL hierroll.create_pipeline('seed', 'here', 'there');

-- The foreign key is on the partitions only, and the target numbers the shops the other way round.
CREATE TABLE shop (id int PRIMARY KEY, code text UNIQUE, old_id int UNIQUE);
CREATE TABLE sale (code text, year int, shop_id int);
INSERT INTO shop VALUES (1, 'a', 2), (2, 'b', 1);
INSERT INTO sale VALUES ('at a', 2025, 1), ('at b', 2026, 2);
CREATE TABLE there.shop (id serial PRIMARY KEY, code text UNIQUE);
CREATE TABLE there.sale (code text, year int, shop_id int) PARTITION BY LIST (year);
CREATE TABLE there.sale_1 PARTITION OF there.sale (FOREIGN KEY (shop_id) REFERENCES there.shop) FOR VALUES IN (2025);
CREATE TABLE there.sale_2 PARTITION OF there.sale (FOREIGN KEY (shop_id) REFERENCES there.shop) DEFAULT;
INSERT INTO there.shop (code) VALUES ('b'), ('a');
CALL hierroll.add_object('seed', 'sale', 'code', with_parents => true);
CALL go();
SELECT sale.code, shop.code FROM there.sale JOIN there.shop ON shop.id = shop_id ORDER BY 1;

-- A view hides its table's foreign keys.
CREATE VIEW there.sales AS TABLE there.sale;
CALL hierroll.add_object('seed', 'sales', 'code', source_object => 'sale');

-- The source's foreign key says what its values name, even if the parent is read through a view.
CREATE VIEW shops AS TABLE shop;
CREATE TABLE till (code text, shop_id int REFERENCES shop (old_id));
INSERT INTO till VALUES ('in a', 2), ('in b', 1);
CREATE TABLE there.till (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text UNIQUE,
                         shop_id int REFERENCES there.shop, pin uuid, secret uuid);
CALL start();
CALL hierroll.add_object('seed', 'shop', 'code', source_object => 'shops');
CALL hierroll.add_object('seed', 'till', 'code');
CALL go();
SELECT till.code, shop.code FROM there.till JOIN there.shop ON shop.id = shop_id ORDER BY 1;

-- Two random mappings give two values, and an identity that is mapped does not stop an update.
CALL hierroll.set_mapping('seed', 'till', 'pin', 'gen_random_uuid()');
CALL hierroll.set_mapping('seed', 'till', 'secret', 'gen_random_uuid()');
CALL hierroll.set_mapping('seed', 'till', 'id', 'shop_id + 10');
CALL go();
SELECT id, pin <> secret FROM there.till ORDER BY 1;

-- Criteria that a missing table cuts off must not leave a grandchild to be deleted whole.
CREATE TABLE receipt (code text, till_id int);
INSERT INTO receipt VALUES ('r1', 1), ('r2', 2);
CREATE TABLE there.receipt (code text UNIQUE, till_id int REFERENCES there.till);
INSERT INTO there.receipt VALUES ('r1', 1), ('r2', 2);
CALL start();
CALL hierroll.add_object('seed', 'shop', 'code', criteria => $$code = 'c'$$, cascade_criteria => true, action => 'delete');
CALL hierroll.add_object('seed', 'receipt', 'code', action => 'delete');
SELECT * FROM hierroll.validate_pipeline('seed');
CALL go();
-- A table that is also above the criteria is not cut off.
ALTER TABLE there.shop ADD first_receipt text REFERENCES there.receipt (code);
SELECT * FROM hierroll.validate_pipeline('seed');

-- A policy that shows a row but keeps it from changing stops the run.
ALTER TABLE there.receipt ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, ADD note text;
CREATE POLICY sees ON there.receipt FOR SELECT USING (true);
CREATE POLICY changes ON there.receipt USING (code = 'r1');
CALL start();
CALL hierroll.add_object('seed', 'receipt', 'code');
CALL hierroll.set_mapping('seed', 'receipt', 'note', 'code');
CALL go();
CALL start();
CALL hierroll.add_object('seed', 'receipt', 'code', action => 'delete');
CALL go();
UPDATE receipt SET code = 'r1';
CALL go();
SELECT code, note FROM there.receipt;

-- A reference is compared as the source compares it, and a numeric id's sequence stays usable.
CREATE TABLE clerk (email citext PRIMARY KEY, no numeric, boss citext REFERENCES clerk);
INSERT INTO clerk VALUES ('Ann@x', 7, NULL), ('Bob@x', 8, 'ANN@X');
CREATE SEQUENCE there.numbers;
CREATE TABLE there.clerk (id serial PRIMARY KEY, email text UNIQUE, no numeric DEFAULT nextval('there.numbers'),
                          boss int REFERENCES there.clerk);
CALL start();
CALL hierroll.add_object('seed', 'clerk', 'email');
CALL go();
INSERT INTO there.clerk (email) VALUES ('Cy@x');
SELECT * FROM there.clerk ORDER BY id;

-- Criteria keep out a row whose key cannot be read, and a domain makes a reference required.
CREATE TABLE batch (id int, code text, first_box int);
CREATE TABLE box (id int, code text, batch_id int);
INSERT INTO batch VALUES (5, '1', 7), (6, 'n/a', 8);
INSERT INTO box VALUES (7, 'in 1', 5), (8, 'in n/a', 6);
CREATE DOMAIN required AS int NOT NULL;
CREATE TABLE there.box (id serial PRIMARY KEY, code text UNIQUE, batch_id int);
CREATE TABLE there.batch (id serial PRIMARY KEY, code int UNIQUE, first_box required REFERENCES there.box);
ALTER TABLE there.box ADD FOREIGN KEY (batch_id) REFERENCES there.batch;
CALL start();
CALL hierroll.add_object('seed', 'batch', 'code', source_key => 'code::int', criteria => $$code <> 'n/a'$$, cascade_criteria => true);
CALL hierroll.add_object('seed', 'box', 'code');
CALL go();
SELECT * FROM there.batch, there.box;

-- More rows wait for a required parent than its smallint can number.
CREATE TABLE depot AS SELECT 1 AS id, 'd' AS code, 1 AS van_id;
CREATE TABLE van AS SELECT id, id AS code, 1 AS depot_id FROM generate_series(1, 33000) id;
CREATE TABLE there.van (id serial PRIMARY KEY, code int UNIQUE, depot_id smallint NOT NULL);
CREATE TABLE there.depot (id smallserial PRIMARY KEY, code text UNIQUE, van_id int NOT NULL REFERENCES there.van);
ALTER TABLE there.van ADD FOREIGN KEY (depot_id) REFERENCES there.depot DEFERRABLE;
CALL start();
CALL hierroll.add_object('seed', 'van', 'code', with_parents => true);
CALL go();
SELECT depot_id, count(*) FROM there.van GROUP BY 1;

CALL hierroll.drop_pipeline('seed');
RESET ROLE;
SET client_min_messages = warning;
DROP SCHEMA here, there CASCADE;
DROP ROLE regress_seeder;
DROP EXTENSION citext;
