-- A parent that is not taken must not be mistaken for another with the same matching value.
CREATE SCHEMA shared_src;
CREATE SCHEMA shared_dst;
SET search_path = shared_dst;
SET client_min_messages = warning;
CREATE TABLE shared_src.account (id int PRIMARY KEY, name text, code numeric UNIQUE, region text);
CREATE TABLE shared_src.contact (email text PRIMARY KEY, account_id int REFERENCES shared_src.account);
CREATE TABLE account (id serial PRIMARY KEY, name text UNIQUE, code numeric(3, 0) UNIQUE, region text);
CREATE TABLE contact (id serial PRIMARY KEY, email text UNIQUE, account_id int REFERENCES account);

-- Only the West is taken. One Acme is, neither Bolt is, and Core is alone. Codes round as names repeat.
INSERT INTO shared_src.account VALUES (1, 'Acme', 1.1, 'West'), (2, 'Acme', 1.2, 'East'), (3, 'Bolt', 2.1, 'East'), (4, 'Bolt', 2.2, 'North'),
                                      (5, 'Core', 3, 'East');
INSERT INTO shared_src.contact SELECT lower(name || '-' || region), id FROM shared_src.account;
INSERT INTO account (name, code, region) VALUES ('Bolt', 2, 'North'), ('Core', 3, 'East');
CREATE VIEW attached AS SELECT email, name, region FROM contact LEFT JOIN account a ON a.id = account_id ORDER BY 1;

CALL hierroll.create_pipeline('shared', 'shared_src', 'shared_dst');
CALL hierroll.add_object('shared', 'account', 'name', criteria => $$region = 'West'$$);
CALL hierroll.add_object('shared', 'contact', 'email');
CALL hierroll.build_pipeline('shared');
SELECT * FROM hierroll.validate_pipeline('shared');
CALL hierroll.run_pipeline('shared');
TABLE attached;
SELECT name, unresolved FROM hierroll.executables WHERE pipeline = 'shared';

-- A second run finds the taken Acme in the target, and must be no more fooled than the first.
CALL hierroll.run_pipeline('shared');
SELECT sum(inserted + updated) AS written, sum(unresolved) AS unresolved FROM hierroll.executables WHERE pipeline = 'shared';

-- The source's index holds these codes apart, but the target's type does not.
CALL hierroll.remove_object('shared', 'account');
CALL hierroll.add_object('shared', 'account', 'code', criteria => $$region = 'West'$$);
CALL hierroll.build_pipeline('shared');
TRUNCATE contact;
CALL hierroll.run_pipeline('shared');
TABLE attached;

DROP SCHEMA shared_src, shared_dst CASCADE;
