-- Who may define stored objects, what they adopt, and how they go with their schema.
CREATE ROLE regress_maker;
CREATE ROLE regress_heir;
CREATE SCHEMA life;
CREATE SCHEMA life_data;
GRANT USAGE ON SCHEMA life TO PUBLIC;
GRANT ALL ON SCHEMA life_data TO PUBLIC;
SET search_path = life, life_data;
SET client_min_messages = warning;
CREATE TABLE life_data.n (id int PRIMARY KEY, parent int REFERENCES life_data.n);
CREATE TABLE life_data.f (n int REFERENCES n, v int UNIQUE, g text);
INSERT INTO n VALUES (1, NULL), (2, 1);
INSERT INTO f VALUES (2, 10, 'x');
GRANT SELECT ON n, f TO PUBLIC;
SET search_path = life_data;
\set ECHO none
\i test/lib/copy_flow.sql
\set ECHO all
-- Gives the part of the statement's hint that the pattern picks out.
CREATE FUNCTION hinted(statement text, pattern text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN $q$SELECT 'it did not fail'$q$;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN substring(hint FROM pattern);
END
$$;
CREATE VIEW objects AS SELECT object_name, kind FROM hierroll.stored_object WHERE schema_name ^@ 'life' ORDER BY 1;
SET search_path = life, life_data;

-- Making or growing an object takes CREATE on its schema.
SET ROLE regress_maker;
CALL hierroll.create_hierarchy('h', 'n');
\set VERBOSITY terse
CALL hierroll.import_definition('d', copy_flow('f', 'copied', 'V'));
CALL hierroll.create_pipeline('information_schema.p', 'life_data', 'life_data');
SELECT hinted($$CALL hierroll.create_pipeline('p', 'life_data', 'life_data')$$, 'GRANT[^.]*') AS fix \gset
RESET ROLE;
:fix;
SET ROLE regress_maker;
CALL hierroll.create_hierarchy('h', 'n');
CALL hierroll.import_definition('d', copy_flow('f', 'copied', 'V'));
CALL hierroll.create_pipeline('p', 'life_data', 'life_data');
CALL hierroll.add_object('p', 'f', 'v');
CALL hierroll.refresh('h');
RESET ROLE;
GRANT regress_heir TO regress_maker;
SET ROLE regress_maker;
CALL hierroll.set_owner('p', 'regress_heir');
RESET ROLE;
REVOKE CREATE ON SCHEMA life FROM regress_maker;
SET ROLE regress_maker;
CALL hierroll.add_measure('h', 'm', 'f', 'v');
CALL hierroll.create_hierarchy('h', 'n', label => 'id', replace => true);
CALL hierroll.import_definition('d', copy_flow('f', 'copied', 'G'), replace => true);
CALL hierroll.add_object('p', 'n', 'id');
CALL hierroll.set_mapping('p', 'f', 'g', 'upper(g)');
-- Running and dropping do not.
CALL hierroll.refresh('h');
CALL hierroll.drop_hierarchy('h');
RESET ROLE;

-- The hints about owners work.
SELECT hinted($$SELECT hierroll.preview('d', 'S')$$, 'SET ROLE \w+') \gexec
SELECT * FROM hierroll.preview('d', 'S');
RESET ROLE;
DROP OWNED BY regress_maker;
DROP ROLE regress_maker;
SELECT replace(hinted($$CALL hierroll.run_definition('d')$$, 'CALL .*\)'), 'new_owner', 'regress_heir') \gexec
SELECT owner FROM hierroll.definitions WHERE schema_name = 'life';

-- So do those about a changed source.
CALL hierroll.create_hierarchy('h', 'n');
CALL hierroll.add_measure('h', 'm', 'f', 'v');
ALTER TABLE n RENAME parent TO up;
ALTER TABLE f RENAME TO facts;
SELECT 'CALL ' || replace(hinted($$CALL hierroll.refresh('h')$$, 'hierroll.*\)'), '...', $$'h', 'n'$$) \gexec
SELECT 'CALL ' || replace(hinted($$CALL hierroll.refresh('h')$$, 'hierroll.*\)'), '...', $$'h', 'm', 'facts', 'v'$$) \gexec
CALL hierroll.refresh('h');
SELECT total_value FROM h_summary WHERE node_id = 1;

-- After a schema is renamed, its tables are adopted once the old definition is gone.
ALTER TABLE h_node ADD note text;
UPDATE h_node SET note = 'mine';
ALTER SCHEMA life RENAME TO life_renamed;
SELECT hinted($$CALL hierroll.create_hierarchy('life_renamed.h', 'n')$$, 'CALL .*\)') \gexec
CALL hierroll.create_hierarchy('life_renamed.h', 'n');
CALL hierroll.refresh('life_renamed.h');
SELECT count(note) FROM life_renamed.h_node;
ALTER SCHEMA life_renamed RENAME TO life;
CALL hierroll.drop_hierarchy('life_renamed.h');

-- Not adopted: another owner's table, a copy, a renamed table, and a user's view.
ALTER TABLE h_summary OWNER TO regress_heir;
CALL hierroll.create_hierarchy('h', 'n');
SELECT hinted($$CALL hierroll.create_hierarchy('h', 'n')$$, '(ALTER .*)\. Otherwise') AS fix \gset
:fix;
CREATE TABLE life_data.h_node (LIKE life.h_node INCLUDING ALL);
CALL hierroll.create_hierarchy('life_data.h', 'n');
DROP TABLE life_data.h_node;
ALTER TABLE h_node RENAME TO old_node;
CALL hierroll.create_hierarchy('old', 'n');
ALTER TABLE old_node RENAME TO h_node;
DROP VIEW h_report;
CREATE VIEW h_report AS SELECT node_id FROM h_node;
CALL hierroll.create_hierarchy('h', 'n');
DROP VIEW h_report;
-- A table whose comment was replaced is known by its view.
COMMENT ON TABLE h_node IS 'our chart';
COMMENT ON VIEW h_ancestry IS 'our bridge';
CALL hierroll.create_hierarchy('h', 'n');

-- Nor another hierarchy's target or another definition's dataset, even once that has no record.
CALL hierroll.add_measure('h', 'by_g', 'facts', 'v', group_by => 'g', target => 'life_data.by_g');
CALL hierroll.create_hierarchy('other', 'n');
CALL hierroll.add_measure('other', 'by_g', 'facts', 'v', group_by => 'g', target => 'life_data.by_g');
DELETE FROM hierroll.stored_object WHERE (schema_name, object_name) = ('life', 'h');
CALL hierroll.add_measure('other', 'by_g', 'facts', 'v', group_by => 'g', target => 'life_data.by_g');
CALL hierroll.import_definition('first', copy_flow('facts', 'copied', 'V'), target_schema => 'life_data');
CALL hierroll.run_definition('first');
CALL hierroll.drop_definition('first');
CALL hierroll.import_definition('second', copy_flow('facts', 'copied', 'V'), target_schema => 'life_data');
CALL hierroll.run_definition('second');

-- Objects of every kind go with their schema, and so do their triggers elsewhere.
CREATE PROCEDURE life_data.migrate() LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.create_hierarchy('h', 'n');
    CALL hierroll.add_measure('h', 'by_g', 'facts', 'v', group_by => 'g', target => 'life_data.by_g');
    CALL hierroll.track_changes('h');
    CALL hierroll.refresh('h');
    CALL hierroll.import_definition('first', copy_flow('facts', 'copied', 'V'), target_schema => 'life_data');
    CALL hierroll.run_definition('first');
END
$$;
CALL migrate();
TABLE objects;
ALTER TABLE by_g ADD note text;
UPDATE by_g SET note = 'mine';
BEGIN;
SET LOCAL session_replication_role = replica;
DROP SCHEMA life CASCADE;
SHOW session_replication_role;
COMMIT;
TABLE objects;
SELECT count(*) FROM hierroll.stored_measure WHERE facts ^@ 'life';
SELECT count(*) FROM pg_trigger WHERE tgrelid IN ('n'::regclass, 'facts'::regclass, 'by_g'::regclass) AND NOT tgisinternal;

-- The migrations then run again, and find what they had made in other schemas.
CREATE SCHEMA life;
CALL migrate();
SELECT node_id, g, total_value, note FROM by_g ORDER BY 1;
TABLE copied;

-- A renamed schema takes its hierarchy along, and so does DROP OWNED.
CALL hierroll.drop_definition('first');
ALTER SCHEMA life RENAME TO life_renamed;
DROP SCHEMA life_renamed CASCADE;
CREATE SCHEMA life AUTHORIZATION regress_heir;
CALL hierroll.create_pipeline('p', 'life_data', 'life_data');
DROP OWNED BY regress_heir;
TABLE objects;

-- A failure of ours stops no DROP.
CREATE SCHEMA life;
CALL hierroll.create_pipeline('p', 'life_data', 'life_data');
BEGIN;
ALTER TABLE hierroll.stored_object RENAME TO elsewhere;
DROP SCHEMA life;
ROLLBACK;

-- Nor does dropping the extension's schema along with it.
BEGIN;
DROP SCHEMA life, hierroll CASCADE;
ROLLBACK;

DROP SCHEMA life, life_data CASCADE;
DROP ROLE regress_heir;
