-- One validation names every constraint of the target that a run would break.
CREATE ROLE regress_seeder;
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
SET client_min_messages = warning;
\set ECHO none
\i test/lib/two_schemas.sql
\set ECHO all

CREATE TABLE currency (code text PRIMARY KEY);
INSERT INTO currency VALUES ('EUR');
CREATE TABLE live.carrier (id int, name text, email text, fee int, year int, currency text, code text, size bigint, grade int);
CREATE DOMAIN grade AS int CHECK (VALUE < 6);
CREATE TABLE carrier (id int PRIMARY KEY, name text UNIQUE, email text, fee int CHECK (fee > 0), currency text REFERENCES currency, closed date);
CREATE UNIQUE INDEX one_email ON carrier (lower(email)) WHERE closed IS NULL;
CREATE TABLE yearly (name text, year int, PRIMARY KEY (name, year)) PARTITION BY LIST (year);
CREATE TABLE yearly_2026 PARTITION OF yearly FOR VALUES IN (2026);
CREATE TABLE narrow (name text PRIMARY KEY, code varchar(2), size smallint, grade grade);
INSERT INTO live.carrier VALUES (1, 'Fast', 'QA@x', 0, 2025, 'USD', 'long', 99999, 6), (2, 'Slow', 'same@x', 1, 2026, 'EUR', 'ok', 1, 1),
                                (3, 'Safe', 'Same@x', 1, 2026, NULL, 'ok', 1, 1);
INSERT INTO carrier (id, name, email, closed) VALUES (1, 'QA', 'qa@x', NULL), (2, 'Slow', 'was@x', NULL), (9, 'Gone', 'same@x', '2020-01-01');
CALL hierroll.add_object('p', 'carrier', 'name');
CALL hierroll.add_object('p', 'yearly', 'name, year', 'carrier');
CALL hierroll.add_object('p', 'narrow', 'name', 'carrier');
CALL hierroll.set_mapping('p', 'carrier', 'currency', 'currency');
UPDATE live.carrier SET email = 'QA@X' WHERE name = 'Slow';
INSERT INTO live.carrier VALUES (4, 'Late', 'SAME@x', 1, 2026, NULL, 'ok', 1, 1);
TABLE problems;

-- With those mended, the run goes through. Slow gives up the address that Late takes.
DELETE FROM live.carrier WHERE name = 'Fast';
UPDATE live.carrier SET email = CASE name WHEN 'Slow' THEN 'now@x' WHEN 'Late' THEN 'was@x' ELSE email END;
TABLE problems;
SELECT run();
TABLE problems;

-- An index may count NULL as a value.
CREATE TABLE live.slot (name text, grade int, room varchar(9));
CREATE TABLE slot (name text PRIMARY KEY, grade grade, room varchar(9), UNIQUE NULLS NOT DISTINCT (grade, room));
INSERT INTO live.slot VALUES ('a', 1, NULL), ('b', 1, NULL), ('c', NULL, 'Hall'), ('d', NULL, NULL);
INSERT INTO slot VALUES ('own', NULL, 'Hall');
CALL start_again();
CALL hierroll.add_object('p', 'slot', 'name');
TABLE problems;

-- Rows that stay would stop a delete, unless they are deleted too.
CALL in_both('CREATE TABLE parcel (code text PRIMARY KEY, carrier_id int)');
ALTER TABLE parcel ADD FOREIGN KEY (carrier_id) REFERENCES carrier;
INSERT INTO live.parcel VALUES ('copied', 2);
INSERT INTO parcel VALUES ('copied', 2), ('own', 2), ('of QA', 1);
CALL start_again();
CALL hierroll.add_object('p', 'carrier', 'name', action => 'delete');
TABLE problems;
CALL hierroll.add_object('p', 'parcel', 'code', action => 'delete');
TABLE problems;

-- An insert passes over an old row, whose missing parent is then no problem.
CALL start_again();
INSERT INTO live.parcel VALUES ('own', 77), ('new', 78);
CALL hierroll.add_object('p', 'carrier', 'name');
CALL hierroll.add_object('p', 'parcel', 'code', action => 'insert');
TABLE problems;
SELECT run();

GRANT USAGE, CREATE ON SCHEMA live, box TO regress_seeder;
GRANT SELECT ON ALL TABLES IN SCHEMA live, box TO regress_seeder;
INSERT INTO live.parcel VALUES ('newer', 2);
CALL hierroll.set_owner('p', 'regress_seeder');
SET ROLE regress_seeder;
TABLE problems;
RESET ROLE;
UPDATE live.carrier SET fee = 2;
SET ROLE regress_seeder;
TABLE problems;
RESET ROLE;

DROP SCHEMA live, box CASCADE;
DROP ROLE regress_seeder;
