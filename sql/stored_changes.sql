-- What a stored hierarchy refers to is rebuilt, renamed or dropped.
CREATE ROLE regress_maker;
CREATE ROLE regress_heir;
CREATE SCHEMA stored_changes AUTHORIZATION regress_maker;
GRANT ALL ON SCHEMA stored_changes TO regress_heir;
SET search_path = stored_changes;
\set SHOW_CONTEXT never
SET ROLE regress_maker;
CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
CREATE TABLE f AS SELECT 2 AS node, 5 AS amount;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
CALL hierroll.add_measure('h', 'm', 'f', 'amount', 'node');
CALL hierroll.refresh('h');

-- Rebuilt as dbt does it.
CREATE TABLE f_new AS SELECT 2 AS node, 6 AS amount;
ALTER TABLE f RENAME TO f_old;
ALTER TABLE f_new RENAME TO f;
DROP TABLE f_old, n CASCADE;
CREATE VIEW n AS SELECT * FROM (VALUES (NULL, 1), (1, 2)) v (parent, id);
CALL hierroll.refresh('h');
SELECT total_value FROM h_summary WHERE node_id = 1;

-- Both sources renamed, and repointed one after the other.
ALTER TABLE n RENAME TO nodes;
ALTER TABLE f RENAME TO facts;
CALL hierroll.refresh('h');
CALL hierroll.create_hierarchy('h', 'nodes', 'id', 'parent', replace => true);
CALL hierroll.refresh('h');
CALL hierroll.add_measure('h', 'm', 'facts', 'amount', 'node', replace => true);
CALL hierroll.refresh('h');

-- A column renamed, and a key widened.
ALTER TABLE facts RENAME amount TO net;
CALL hierroll.refresh('h');
ALTER TABLE facts RENAME net TO amount;
DROP VIEW nodes;
CREATE TABLE nodes AS SELECT * FROM (VALUES (1::bigint, NULL::bigint), (2, 1)) v (id, parent);
CALL hierroll.refresh('h');
CALL hierroll.create_hierarchy('h', 'nodes', 'id', 'parent', replace => true);
CALL hierroll.refresh('h');
SELECT pg_typeof(node_id), total_value FROM h_report WHERE node_id = 1;

-- The summary loses a column, is renamed, and has its name taken.
ALTER TABLE h_summary RENAME child_value TO below;
CALL hierroll.refresh('h');
ALTER TABLE h_summary RENAME below TO child_value;
ALTER TABLE h_summary RENAME TO last_quarter;
CALL hierroll.refresh('h');
CREATE TABLE h_summary (LIKE last_quarter);
CALL hierroll.refresh('h');
DROP TABLE h_summary;
CALL hierroll.create_hierarchy('h', 'nodes', 'id', 'parent', replace => true);
UPDATE facts SET amount = 7;
CALL hierroll.refresh('h');
SELECT r.total_value, q.total_value AS last_quarter FROM h_report r JOIN last_quarter q USING (node_id) WHERE node_id = 1;

-- A drop says what it leaves, and leaves no catalog rows where triggers are off.
CALL hierroll.create_hierarchy('brief', 'nodes', 'id', 'parent');
ALTER TABLE brief_node RENAME TO kept_nodes;
RESET ROLE;
SET session_replication_role = replica;
CALL hierroll.drop_hierarchy('brief');
RESET session_replication_role;
SELECT count(*) FROM hierroll.stored_hierarchy;
DROP TABLE kept_nodes;

-- Foreign keys that a BI tool wants do not get in the way of a refresh.
ALTER TABLE h_summary ADD CONSTRAINT for_bi FOREIGN KEY (node_id) REFERENCES h_node;
UPDATE nodes SET id = 3 WHERE id = 2;
CALL hierroll.refresh('h');
SELECT node_id, total_value FROM h_summary ORDER BY 1;
UPDATE facts SET node = 3;

-- A renamed owner is still the owner.
RESET ROLE;
ALTER ROLE regress_maker RENAME TO regress_renamed;
SET ROLE regress_renamed;
CALL hierroll.refresh('h');
SELECT owner FROM hierroll.hierarchies;
CALL hierroll.set_owner('h', 'regress_heir');

-- A new role with a dropped owner's name is not.
RESET ROLE;
REASSIGN OWNED BY regress_renamed TO regress_heir;
DROP ROLE regress_renamed;
CREATE ROLE regress_renamed;
CALL hierroll.refresh('h');
SELECT owner IS NULL AS ownerless FROM hierroll.hierarchies;
SET ROLE regress_renamed;
CALL hierroll.set_owner('h', 'regress_renamed');
CALL hierroll.drop_hierarchy('h');

-- Whoever got the tables can take it over, and a superuser can hand it on with them.
SET ROLE regress_heir;
CALL hierroll.set_owner('h', 'regress_heir');
CALL hierroll.refresh('h');
RESET ROLE;
CALL hierroll.set_owner('h', 'regress_renamed');
SELECT relname FROM pg_class WHERE relowner = 'regress_renamed'::regrole AND relkind IN ('r', 'v') ORDER BY 1;

-- With owner, sources and tables gone it can be dropped, and takes nothing that it did not make.
DROP OWNED BY regress_renamed;
DROP ROLE regress_renamed;
DROP TABLE nodes, facts;
CREATE TABLE h_node ();
CALL hierroll.drop_hierarchy('h');
SELECT relname FROM pg_class WHERE relnamespace = 'stored_changes'::regnamespace AND relkind IN ('r', 'v') ORDER BY 1;
SELECT count(*) FROM hierroll.stored_object;

SET client_min_messages = warning;
DROP SCHEMA stored_changes CASCADE;
DROP ROLE regress_heir;
