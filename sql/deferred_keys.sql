-- Users' deferred constraints on the stored tables hold, and never run with a caller's rights.
CREATE ROLE regress_keeper;
CREATE SCHEMA deferred_keys AUTHORIZATION regress_keeper;
SET search_path = deferred_keys;
\set VERBOSITY terse
SET ROLE regress_keeper;
CREATE TABLE node AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 12) i;
CREATE TABLE fact AS SELECT 1 AS node, 5 AS amount;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
ALTER TABLE org_node ADD FOREIGN KEY (parent_id) REFERENCES org_node DEFERRABLE INITIALLY DEFERRED;
CALL hierroll.refresh('org');
CREATE TABLE note (node int REFERENCES org_node DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE goal (node int, measure text, FOREIGN KEY (node, measure) REFERENCES org_summary (node_id, measure_type) DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE desk (node int PRIMARY KEY REFERENCES org_node ON DELETE CASCADE);
CREATE TABLE chair (desk int REFERENCES desk DEFERRABLE INITIALLY DEFERRED);
INSERT INTO note VALUES (11), (9);
INSERT INTO goal VALUES (8, 'amount');
INSERT INTO desk VALUES (10), (12);
CREATE FUNCTION say_role() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% goes, as %', OLD.node_id, current_user;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER say_role AFTER DELETE ON org_node INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION say_role();

-- For the owner, a key's check waits for the commit. The trigger does not, since the role may change.
DELETE FROM node WHERE id = 12;
CALL hierroll.refresh('org');
DELETE FROM node WHERE id = 11;
CALL hierroll.refresh('org');
BEGIN;
CALL hierroll.refresh('org');
DELETE FROM note WHERE node = 11;
RESET ROLE;
COMMIT;

-- In the owner's own session it waits too.
SET SESSION AUTHORIZATION regress_keeper;
BEGIN;
DELETE FROM node WHERE id = 6;
CALL hierroll.refresh('org');
COMMIT;
RESET SESSION AUTHORIZATION;

-- For anybody else all checks are made at once, as the owner, and are deferred again afterwards.
DELETE FROM node WHERE id = 10;
BEGIN;
INSERT INTO node VALUES (20, 1);
INSERT INTO note VALUES (20);
CALL hierroll.refresh('org');
INSERT INTO note VALUES (99);
DELETE FROM note WHERE node = 99;
COMMIT;
DELETE FROM node WHERE id = 9;
CALL hierroll.refresh('org');
DELETE FROM note WHERE node = 9;
DELETE FROM node WHERE id = 8;
CALL hierroll.refresh('org');
DELETE FROM goal;
CALL hierroll.refresh('org');

-- A parent goes and its children move, in a transaction that defers all it can.
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
UPDATE node SET parent = 1 WHERE parent = 3;
DELETE FROM node WHERE id = 3;
CALL hierroll.refresh('org');
COMMIT;
SELECT array_agg(node_id ORDER BY node_id), (SELECT count(*) FROM hierroll.verify('org')) AS wrong FROM org_node;

-- Dropping a measure deletes rows too.
CALL hierroll.drop_measure('org', 'amount');
SELECT count(*) FROM org_summary;

SET client_min_messages = warning;
DROP TABLE note, goal, chair, desk;
CALL hierroll.drop_hierarchy('org');
DROP SCHEMA deferred_keys CASCADE;
DROP ROLE regress_keeper;
