-- Hierarchies that are out of order at the time of the update must not stop it, or be harmed by it.
SET client_min_messages = error;
\if :old
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
INSERT INTO node VALUES (1, NULL), (2, 1);
CREATE TABLE leaving (LIKE node INCLUDING ALL);
INSERT INTO leaving TABLE node;
CALL hierroll.create_hierarchy('whole', 'node');
CALL hierroll.create_hierarchy('sourceless', 'leaving', parent => 'parent');
ALTER TABLE leaving RENAME TO away;
CALL hierroll.create_hierarchy('renamed', 'node');
CALL hierroll.refresh('renamed');
ALTER TABLE renamed_node RENAME TO mine;
CREATE ROLE departed SUPERUSER;
SET ROLE departed;
CALL hierroll.create_hierarchy('ownerless', 'node');
RESET ROLE;
REASSIGN OWNED BY departed TO CURRENT_USER;
DROP ROLE departed;
\elif :between
\else
\if :updated
CALL test.expect('SELECT name FROM hierroll.stored_hierarchy h JOIN hierroll.stored_object o ON o.id = object_id WHERE format > 1', 'whole');
\endif
ALTER TABLE away RENAME TO leaving;
ALTER TABLE mine RENAME TO renamed_node;
CALL hierroll.set_owner('ownerless', 'postgres');
SELECT format('CALL hierroll.refresh(%L)', name) FROM hierroll.hierarchies \gexec
CALL test.expect('SELECT count(*) FROM hierroll.stored_hierarchy WHERE format > 1', '4');
CALL test.expect('SELECT count(*) FROM sourceless_ancestry, renamed_ancestry, ownerless_ancestry, whole_ancestry', '81');
CALL test.expect($$SELECT count(*) FROM pg_depend JOIN pg_class c ON c.oid = objid
                   WHERE deptype = 'e' AND relnamespace = 'public'::regnamespace$$, '0');
\endif
