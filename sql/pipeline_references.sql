-- References that the target has no foreign key for, and the rows that references bring along.
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
SET client_min_messages = warning;
\set ECHO none
\i test/lib/two_schemas.sql
\set ECHO all

CALL in_both('CREATE TABLE account (id serial PRIMARY KEY, number text UNIQUE, region text);
              CREATE TABLE contact (id serial PRIMARY KEY, email text UNIQUE, account_id int, "BillingAccountId" int, tax_account_id text)');
INSERT INTO live.account (number, region) VALUES ('E', 'East'), ('W', 'West');
INSERT INTO live.contact (email, account_id, "BillingAccountId") VALUES ('east', 1, 1), ('west', 2, 7);
CREATE VIEW contacts AS SELECT email, number, "BillingAccountId" FROM contact LEFT JOIN account a ON a.id = account_id ORDER BY 1;
CALL hierroll.add_object('p', 'account', 'number', criteria => $$region = 'West'$$, cascade_criteria => true);
CALL hierroll.add_object('p', 'contact', 'email');
CALL hierroll.build_pipeline('p');
TABLE problems;
CALL hierroll.add_reference('p', 'contact', 'account_id', 'account');
CALL hierroll.set_mapping('p', 'contact', 'BillingAccountId', '"BillingAccountId"');
SELECT run();
TABLE contacts;

-- The source's foreign key does as well.
CALL hierroll.remove_reference('p', 'contact', 'account_id');
CALL hierroll.remove_reference('p', 'contact', 'account_id');
CALL hierroll.remove_reference('p', 'contact', 'account_id', 'account', if_exists => true);
ALTER TABLE live.contact ADD FOREIGN KEY (account_id) REFERENCES live.account;
TRUNCATE account, contact RESTART IDENTITY;
SELECT run();
TABLE contacts;

-- One column leads to several tables.
CALL in_both('CREATE TABLE notes (id serial PRIMARY KEY, body text, owner_type text, owner_id int)');
INSERT INTO live.notes (body, owner_type, owner_id) VALUES
    ('on E', 'Account', 1), ('on W', 'Account', 2), ('on east', 'Contact', 1), ('on west', 'Contact', 2), ('on a deal', 'Deal', 2);
CALL hierroll.add_object('p', 'notes', NULL);
CALL hierroll.build_pipeline('p');
CALL hierroll.add_reference('p', 'notes', 'owner_id', 'account', condition => $$owner_type = 'Account'$$);
CALL hierroll.add_reference('p', 'notes', 'owner_id', 'contact');
CALL hierroll.add_reference('p', 'notes', 'owner_id', 'contact', condition => 'owner_type');
CALL hierroll.add_reference('p', 'notes', 'owner_type, owner_id', 'contact');
CALL hierroll.add_reference('p', 'notes', 'owner_id', 'contact', condition => $$owner_type = 'Contact'$$);
SELECT run();
SELECT body, owner_type, owner_id FROM notes ORDER BY 1;
SELECT field_mappings ->> 'owner_id' FROM hierroll.executables WHERE pipeline = 'p' AND name = 'notes';
SELECT hierroll.pipeline_graph('p');

-- Taken whole, the note on a deal must not keep the source's id.
CALL hierroll.remove_object('p', 'account');
CALL hierroll.add_object('p', 'account', 'number');
TABLE problems;
SELECT run();
SELECT body, owner_type, owner_id FROM notes ORDER BY 1;

-- A replica without any constraint.
CALL in_both('CREATE TABLE firm (sfid text, name text); CREATE TABLE lead (sfid text, firm text)');
INSERT INTO live.firm VALUES ('001a', 'A'), ('001b', 'B');
INSERT INTO live.lead VALUES ('00Qa', '001a'), ('00Qb', '001b');
CALL start_again();
CALL hierroll.add_reference('p', 'lead', 'firm', 'firm');
CALL hierroll.add_reference('p', 'lead', 'firm', 'firm', parent_key => 'sfid');
CALL hierroll.add_object('p', 'firm', NULL, criteria => $$name = 'B'$$, cascade_criteria => true, with_children => true);
SELECT run();
SELECT run();
TABLE lead;
DROP TABLE firm;
CALL hierroll.remove_reference('p', 'lead', 'firm', 'firm');

-- Order 2 has a coupon that is nobody's, and order 3 a German's. A mapping fails on the German rows alone.
CALL in_both('CREATE TABLE customer (id int PRIMARY KEY, country text);
              CREATE TABLE coupon (id int PRIMARY KEY, customer int REFERENCES customer, share int);
              CREATE TABLE orders (id int PRIMARY KEY, customer int NOT NULL REFERENCES customer, coupon int REFERENCES coupon)');
INSERT INTO live.customer VALUES (1, 'FR'), (2, 'DE');
INSERT INTO live.coupon VALUES (7, NULL, 4), (8, 2, 0), (9, NULL, 0);
INSERT INTO live.orders VALUES (1, 1, NULL), (2, 1, 7), (3, 1, 8), (4, 2, 9);
CALL start_again();
CALL hierroll.add_reference('p', 'orders', 'coupon', 'coupon');
CALL hierroll.add_object('p', 'customer', 'id', criteria => $$country = 'FR'$$, cascade_criteria => true);
CALL hierroll.add_object('p', 'coupon', 'id');
CALL hierroll.add_object('p', 'orders', 'id');
CALL hierroll.set_mapping('p', 'coupon', 'share', '100 / share');
TABLE problems;
SELECT run();
SELECT * FROM orders o LEFT JOIN coupon c ON c.id = o.coupon ORDER BY 1;

-- The shop's address is abroad, and comes along without its own buyer.
CALL in_both('CREATE TABLE addr (id int PRIMARY KEY, country text);
              CREATE TABLE shop (id int PRIMARY KEY, addr int NOT NULL REFERENCES addr);
              CREATE TABLE buyer (id int PRIMARY KEY, addr int NOT NULL REFERENCES addr, shop int NOT NULL REFERENCES shop)');
INSERT INTO live.addr VALUES (1, 'JP'), (2, 'US'), (3, 'US');
INSERT INTO live.shop VALUES (1, 2);
INSERT INTO live.buyer VALUES (1, 1, 1), (2, 2, 1);
CALL start_again();
CALL hierroll.add_object('p', 'addr', 'id', criteria => $$country = 'JP'$$, cascade_criteria => true);
CALL hierroll.add_object('p', 'buyer', 'id');
CALL hierroll.add_object('p', 'shop', 'id', referenced_only => true);
TABLE problems;
SELECT run();
SELECT * FROM addr ORDER BY 1;

DROP SCHEMA live, box CASCADE;
