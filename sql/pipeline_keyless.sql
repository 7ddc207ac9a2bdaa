-- Tables without a matching field, and the memory of which row became which.
CREATE ROLE regress_seeder; CREATE ROLE regress_reader;
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
SET client_min_messages = warning;
\set ECHO none
\i test/lib/two_schemas.sql
\set ECHO all

ALTER DEFAULT PRIVILEGES IN SCHEMA box GRANT SELECT ON TABLES TO regress_reader, PUBLIC;
CALL in_both('CREATE TABLE note (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text, answers int REFERENCES note)');
INSERT INTO live.note (body, answers) VALUES ('answer', 2), ('question', NULL);
INSERT INTO note (body) VALUES ('by QA');
CREATE VIEW notes AS SELECT n.id, n.body, q.body AS answers FROM note n LEFT JOIN note q ON q.id = n.answers ORDER BY 1;
CALL hierroll.add_object('p', 'note', 'id');
TABLE problems;
CALL start_again();
-- To go without one must be asked for, so matching_field has no default.
CALL hierroll.add_object('p', 'note');
CALL hierroll.add_object('p', 'note', NULL);
TABLE problems;
SELECT run();
TABLE notes;
SELECT target, source, source_id, target_id FROM p_copied_rows;
SELECT has_table_privilege('regress_reader', 'p_copied_rows', 'SELECT');

-- A later run updates those rows, and inserts a deleted one again.
UPDATE live.note SET body = 'Question' WHERE id = 2;
DELETE FROM note WHERE body = 'answer';
VACUUM FULL note;
SELECT run();
TABLE notes;
SELECT source_id, target_id FROM p_copied_rows ORDER BY 1;

-- Other schemas start afresh, and the first ones are still known afterwards.
CREATE SCHEMA other;
CREATE TABLE other.note (LIKE note INCLUDING ALL);
INSERT INTO other.note (body) SELECT 'own' FROM generate_series(1, 4);
CALL hierroll.create_pipeline('p', 'live', 'other', replace => true);
SELECT run();
CALL hierroll.create_pipeline('p', 'other', 'box', replace => true);
BEGIN;
SELECT run();
ROLLBACK;
CALL hierroll.create_pipeline('p', 'live', 'box', replace => true);
SELECT run();

-- Once the ids have begun again, the remembered ones may be other people's.
TRUNCATE note RESTART IDENTITY;
INSERT INTO note (body) SELECT 'by QA' FROM generate_series(1, 3);
TABLE problems;
UPDATE p_copied_rows SET is_copy = false WHERE target = 'box.note (id)';
SELECT run();
TABLE notes;

-- The other actions go by the memory too.
INSERT INTO live.note (body) VALUES ('late');
UPDATE live.note SET body = upper(body);
CREATE FUNCTION run_as(action text) RETURNS SETOF text LANGUAGE sql AS $$
    CALL hierroll.remove_object('p', 'note');
    CALL hierroll.add_object('p', 'note', NULL, action => action);
    SELECT run();
$$;
SELECT run_as('update');
SELECT run_as('insert');
SELECT run_as('delete');
TABLE notes;

-- A trigger that skips a row would shift the pairs.
CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER skip BEFORE INSERT ON note FOR EACH ROW WHEN (NEW.body = 'ANSWER') EXECUTE FUNCTION skip();
SELECT run_as('upsert');

CALL hierroll.set_owner('p', 'regress_seeder');
SELECT relowner::regrole FROM pg_class WHERE oid = 'p_copied_rows'::regclass;
CALL start_again();
SELECT to_regclass('p_copied_rows') IS NULL;

-- A key of two parts, in any time zone; a table with no key at all; and a source whose id repeats.
CALL in_both($$CREATE TABLE event (id serial, at timestamptz, what text, PRIMARY KEY (id, at)) PARTITION BY RANGE (at);
               CREATE TABLE event_rest PARTITION OF event DEFAULT;
               CREATE TABLE log (line json, code char(3))$$);
INSERT INTO live.event VALUES (5, '2026-01-01 00:00Z', 'a'), (5, '2026-01-02 00:00Z', 'b');
INSERT INTO live.log VALUES ('1', 'a'), ('1', 'a'), (NULL, NULL);
INSERT INTO log VALUES ('1', 'a'), ('2', 'b');
CALL hierroll.add_object('p', 'event', NULL);
CALL hierroll.add_object('p', 'log', NULL);
SELECT run();
SET TimeZone = 'Asia/Tokyo';
SET DateStyle = German;
CALL hierroll.create_pipeline('p', 'live', 'box', replace => true, new_settings => true);
SELECT run();
CALL hierroll.add_object('p', 'event', NULL, source_key => 'id', name => 'by id');
SELECT run();
CALL start_again();
CALL hierroll.add_object('p', 'log', NULL, action => 'delete');
SELECT run();

-- The target's key has a part that can change in the source: a day, and a reference.
CALL in_both('CREATE TABLE team (id serial PRIMARY KEY, name text UNIQUE)');
CREATE TABLE live.shift (id int PRIMARY KEY, day date, team_id int);
CREATE TABLE shift (id serial, day date, team_id int REFERENCES team, PRIMARY KEY (id, day, team_id));
INSERT INTO team (name) VALUES ('own');
INSERT INTO live.team (name) VALUES ('red'), ('blue');
INSERT INTO live.shift VALUES (7, '2026-01-01', 1), (8, '2026-01-02', 1), (9, '2026-01-03', 1);
RESET DateStyle;
CALL start_again();
CALL hierroll.add_object('p', 'shift', NULL, with_parents => true);
SELECT run();
SELECT run();
UPDATE live.shift SET day = '2026-02-01' WHERE id = 7;
UPDATE live.shift SET team_id = 2 WHERE id = 8;
TABLE problems;
SELECT run();
DELETE FROM shift WHERE id < 3;
SELECT run();
SELECT to_char(day, 'MM-DD'), name FROM shift JOIN team ON team.id = team_id ORDER BY 1;

-- An implied table whose one key some rows lack: those that have it still match on it.
CALL in_both('CREATE TABLE member (id serial PRIMARY KEY, email text UNIQUE, name text);
              CREATE TABLE visit (id serial PRIMARY KEY, member_id int REFERENCES member)');
INSERT INTO live.member (email, name) VALUES (NULL, 'guest'), ('ann', 'Ann');
INSERT INTO live.visit (member_id) VALUES (1), (2);
INSERT INTO member (email, name) VALUES ('ann', 'old');
CALL start_again();
CALL hierroll.add_object('p', 'visit', NULL, with_parents => true);
SELECT run();
SELECT run();
SELECT v.id, m.* FROM visit v JOIN member m ON m.id = member_id ORDER BY 1;

DROP SCHEMA live, box, other CASCADE;
DROP ROLE regress_seeder, regress_reader;
