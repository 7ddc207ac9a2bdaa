-- Validation, bad arguments, and rights.
\pset format unaligned
\set SHOW_CONTEXT never
CREATE ROLE regress_copier;
CREATE ROLE regress_bystander;
CREATE SCHEMA source AUTHORIZATION regress_copier;
CREATE SCHEMA target AUTHORIZATION regress_copier;
SET ROLE regress_copier;
SET search_path = source;
CREATE TABLE team (id int, code text, day date);
CREATE TABLE player (id int, code text, team_id int, rival_id int, name text);
INSERT INTO team VALUES (1, 'a'), (2, 'a'), (3, NULL), (4, 'd'), (5, 'e');
INSERT INTO player VALUES (1, 'p', 4, 5, 'P'), (2, 'q', 5, 77, NULL);
CREATE TABLE target.team (id serial PRIMARY KEY, code text, day date, loud text GENERATED ALWAYS AS (upper(code)) STORED, notes json);
CREATE TABLE target.player (id serial PRIMARY KEY, code text UNIQUE, name text NOT NULL, shirt int NOT NULL,
                            team_id int NOT NULL REFERENCES target.team, rival_id int REFERENCES target.team);
INSERT INTO target.team (code) VALUES ('z'), ('z');

CALL hierroll.create_pipeline('league', 'source', 'nowhere');
CALL hierroll.create_pipeline('league', 'SOURCE', 'target');
CALL hierroll.create_pipeline('league', 'source', 'target');
CALL hierroll.add_object('league', 'no such', 'code');
CALL hierroll.add_object('league', 'team', 'code', source_object => 'teams');
CALL hierroll.add_object('league', 'team', 'cod');
CALL hierroll.add_object('league', 'team', 'lower(code)');
CALL hierroll.add_object('league', 'team', 'loud');
CALL hierroll.add_object('league', 'team', 'notes');
CALL hierroll.add_object('league', 'team_pkey', 'id', 'team');
CALL hierroll.add_object('league', 'player', 'shirt');
CALL hierroll.add_object('league', 'team', 'code', source_key => 'id, code');
CALL hierroll.add_object('league', 'team', 'code', action => 'overwrite');
CALL hierroll.add_object('league', 'team', 'code', action => 'delete', with_parents => true);
CALL hierroll.add_object('league', 'team', 'code', sequence => 0);
CALL hierroll.add_object('league', 'team', 'code', criteria => 'id < 5');
CALL hierroll.add_object('league', 'team', 'code');
CALL hierroll.add_object('league', 'player', 'code');
CALL hierroll.remove_object('league', 'coach');
CALL hierroll.remove_object('league', 'coach', if_exists => true);
CALL hierroll.set_mapping('league', 'team', 'code', NULL);
CALL hierroll.set_mapping('league', 'team', 'loud', 'code');
CALL hierroll.set_mapping('league', 'team', 'day', 'id');
CALL hierroll.set_mapping('league', 'team', 'day', 'day); DELETE FROM team; SELECT (1');
CALL hierroll.build_pipeline('league');

-- Each problem is found, and each that would lose or mix up rows stops a run.
SELECT * FROM hierroll.validate_pipeline('league');
CALL hierroll.run_pipeline('league');
DELETE FROM target.team WHERE id = 2;
CALL hierroll.run_pipeline('league');
DELETE FROM team WHERE id = 3;
CALL hierroll.run_pipeline('league');
DELETE FROM team WHERE id = 2;
CALL hierroll.run_pipeline('league');
SELECT code FROM target.team;
UPDATE player SET team_id = 1, name = 'Q' WHERE id = 2;
CALL hierroll.set_mapping('league', 'player', 'shirt', 'id * 10');
CREATE UNIQUE INDEX ON target.team (code) WHERE code IS NOT NULL;
SELECT * FROM hierroll.validate_pipeline('league');
CALL hierroll.run_pipeline('league');
SELECT name, inserted, unresolved FROM hierroll.executables WHERE pipeline = 'league';

-- Keys repeat by the target's equality, whether or not their type can be hashed.
CREATE TABLE price (exact numeric, bits varbit);
INSERT INTO price VALUES (1.0, '1'), (1.00, '1');
CREATE TABLE target.price (LIKE price);
CALL hierroll.create_pipeline('prices', 'source', 'target');
CALL hierroll.add_object('prices', 'price', 'exact');
CALL hierroll.build_pipeline('prices');
CALL hierroll.run_pipeline('prices');
CALL hierroll.remove_object('prices', 'price');
CALL hierroll.add_object('prices', 'price', 'bits');
CALL hierroll.build_pipeline('prices');
CALL hierroll.run_pipeline('prices');
CALL hierroll.drop_pipeline('prices');

-- Bad criteria, whether they fail to parse or to run.
CREATE FUNCTION with_criteria(criteria text) RETURNS TABLE (object text, source_rows bigint, problem text) LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.remove_object('league', 'team');
    CALL hierroll.add_object('league', 'team', 'code', criteria => criteria, cascade_criteria => true);
    CALL hierroll.build_pipeline('league');
    RETURN QUERY SELECT * FROM hierroll.validate_pipeline('league');
END $$;
SELECT * FROM with_criteria('colour = 1');
SELECT * FROM with_criteria('id');
SELECT * FROM with_criteria('1 / (id - 4) = 0');
SELECT * FROM with_criteria('true); DELETE FROM player; SELECT (true');
CALL hierroll.run_pipeline('league');
SELECT * FROM with_criteria('EXISTS (SELECT FROM player p WHERE team.id IN (p.team_id, p.rival_id))');

-- Criteria that cannot reach a child must not leave it unrestricted.
ALTER TABLE player RENAME team_id TO squad;
ALTER TABLE player RENAME rival_id TO rival;
CALL hierroll.run_pipeline('league');
CALL hierroll.build_pipeline('league');
CALL hierroll.run_pipeline('league');
ALTER TABLE player RENAME squad TO team_id;
ALTER TABLE player RENAME rival TO rival_id;

-- Two broken mappings can be mended, one at a time.
CALL hierroll.set_mapping('league', 'player', 'name', 'name || id');
ALTER TABLE player RENAME id TO no;
SELECT * FROM hierroll.validate_pipeline('league');
CALL hierroll.set_mapping('league', 'player', 'name', 'name');
CALL hierroll.set_mapping('league', 'player', 'shirt', 'no * 10');

-- A table may be rebuilt, and expressions keep the settings that they were written under.
ALTER TABLE team RENAME TO team_before;
CALL hierroll.build_pipeline('league');
CREATE TABLE team AS TABLE team_before;
CALL hierroll.set_mapping('league', 'team', 'day', $$date '01/02/2003'$$);
CALL hierroll.build_pipeline('league');
SET search_path = target;
SET DateStyle = 'ISO, DMY';
CALL hierroll.run_pipeline('league');
SELECT code, day FROM team ORDER BY 1;
RESET DateStyle;
SET search_path = source;

-- Triggers fire, under the caller's planner settings, and the caller's transaction decides.
CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% % by %, nested loops %', TG_OP, NEW.code, current_user, current_setting('enable_nestloop');
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER shout AFTER UPDATE ON target.player FOR EACH ROW EXECUTE FUNCTION shout();
UPDATE player SET name = 'Pat' WHERE code = 'p';
BEGIN;
CALL hierroll.run_pipeline('league');
ROLLBACK;
SELECT name FROM target.player ORDER BY 1;

-- Privileges and policies hold.
REVOKE UPDATE ON target.player FROM regress_copier;
CALL hierroll.run_pipeline('league');
GRANT UPDATE ON target.player TO regress_copier;
ALTER TABLE target.player ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY short ON target.player USING (true) WITH CHECK (length(name) = 1);
CALL hierroll.run_pipeline('league');
ALTER TABLE player ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY only_q ON player USING (code = 'q');
SELECT * FROM hierroll.validate_pipeline('league');
CALL hierroll.run_pipeline('league');

-- Others see the plan but not the counts, and can neither change nor run it.
SET ROLE regress_bystander;
SELECT name, unchanged FROM hierroll.executables WHERE pipeline = 'league';
CALL hierroll.add_object('league', 'team', 'code', name => 'again');
CALL hierroll.remove_object('league', 'team');
CALL hierroll.set_mapping('league', 'team', 'day', NULL);
CALL hierroll.build_pipeline('league');
SELECT * FROM hierroll.validate_pipeline('league');
CALL hierroll.run_pipeline('league');
CALL hierroll.drop_pipeline('league');
UPDATE hierroll.pipeline_object SET criteria = 'true';

-- A superuser may change it, but its expressions are only ever read and run as the owner.
RESET ROLE;
CREATE SEQUENCE checks;
GRANT USAGE ON checks TO regress_copier;
CREATE DOMAIN telling AS int CHECK (nextval('checks') > 0 AND current_user = 'regress_copier');
CALL hierroll.set_mapping('league', 'player', 'shirt', $$('{1}'::telling[])[1]$$);
CALL hierroll.build_pipeline('league');
SELECT is_called FROM checks;
SELECT * FROM hierroll.validate_pipeline('league');
CALL hierroll.run_pipeline('league');

-- Replacing keeps the objects, so the same pipeline can fill another schema.
SET ROLE regress_copier;
CALL hierroll.remove_object('league', 'player');
CALL hierroll.create_pipeline('league', 'target', 'source', replace => true);
CALL hierroll.build_pipeline('league');
SELECT target_object, source_object FROM hierroll.executables WHERE pipeline = 'league';

CALL hierroll.drop_pipeline('league');
CALL hierroll.drop_pipeline('league', if_exists => true);
RESET ROLE;
SELECT count(*) FROM hierroll.pipeline_object;
SET client_min_messages = warning;
DROP SCHEMA source, target CASCADE;
DROP ROLE regress_copier, regress_bystander;
