-- What definitions and pipelines may assume of the tables that they write.
CREATE SCHEMA wt_source;
CREATE SCHEMA wt_target;
SET search_path = wt_source;
\set ECHO none
\i test/lib/copy_flow.sql
\set ECHO all
CREATE TABLE item (code text, name text);
INSERT INTO item VALUES ('a', 'new');

-- A user's column stays, with or without a default, while the dataset's own follow its fields.
CALL hierroll.import_definition('d', copy_flow('item', 'items', 'Code', 'Name'));
CALL hierroll.run_definition('d');
ALTER TABLE items ADD shouted text;
ALTER TABLE items ALTER "Name" SET DEFAULT 'none';
COMMENT ON TABLE items IS 'ours';
CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.shouted := upper(NEW."Code"); RETURN NEW; END$$;
CREATE TRIGGER shout BEFORE INSERT ON items FOR EACH ROW EXECUTE FUNCTION shout();
CALL hierroll.run_definition('d');
TABLE items;
CALL hierroll.import_definition('d', copy_flow('item', 'items', 'Code'), replace => true);
CALL hierroll.run_definition('d');
TABLE items;
SELECT obj_description('items'::regclass);

-- A deferrable key is no problem until rows repeat it.
CREATE TABLE wt_target.item (code text UNIQUE DEFERRABLE INITIALLY DEFERRED, name text);
CALL hierroll.create_pipeline('p', 'wt_source', 'wt_target');
CALL hierroll.add_object('p', 'item', 'code');
CALL hierroll.build_pipeline('p');
SELECT * FROM hierroll.validate_pipeline('p');
BEGIN;
INSERT INTO wt_target.item VALUES ('a', 'one'), ('a', 'two');
CALL hierroll.run_pipeline('p');
ROLLBACK;

-- No index covers an inheritance child.
ALTER TABLE wt_target.item DROP CONSTRAINT item_code_key, ADD UNIQUE (code);
CREATE TABLE wt_target.old_item () INHERITS (wt_target.item);
INSERT INTO wt_target.item VALUES ('a', 'one');
INSERT INTO wt_target.old_item VALUES ('a', 'two');
SELECT * FROM hierroll.validate_pipeline('p');
CALL hierroll.run_pipeline('p');

SET client_min_messages = warning;
DROP SCHEMA wt_source, wt_target CASCADE;
