-- Defining the same thing again does nothing, but mends what is broken.
CREATE SCHEMA again;
CREATE SCHEMA again_copy;
SET search_path = again;
SET client_min_messages = warning;
CREATE TABLE n (id int PRIMARY KEY, parent int REFERENCES n, name text);
CREATE TABLE f (n int REFERENCES n, v int, g text);
INSERT INTO n VALUES (1, NULL, 'HQ'), (2, 1, 'East');
INSERT INTO f VALUES (2, 10, 'x'), (1, 20, 'y');

CREATE PROCEDURE define() LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.create_hierarchy('h', 'n', replace => true);
    CALL hierroll.add_measure('h', 'mean', 'f', 'v', aggregate => 'avg', replace => true);
    CALL hierroll.add_measure('h', 'by_g', 'f', 'v', group_by => 'g', replace => true);
END
$$;

-- Runs the statement, and lists the relations that it locks others out of, and what is then stale.
CREATE FUNCTION cost(statement text, OUT locked text, OUT stale text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    SELECT string_agg(DISTINCT relname, ' ') INTO locked FROM pg_locks JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND relnamespace = 'again'::regnamespace AND relkind IN ('r', 'v')
      AND mode <> 'AccessShareLock';
    SELECT string_agg(name, ' ' ORDER BY name) INTO stale
    FROM (SELECT name, refreshed_at FROM hierroll.hierarchies WHERE schema_name = 'again'
          UNION ALL SELECT measure_type, refreshed_at FROM hierroll.measures WHERE schema_name = 'again') s
    WHERE refreshed_at IS NULL;
END
$$;
CREATE FUNCTION refreshed() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.refresh('h');
    RETURN concat_ws(' ', (SELECT mode FROM hierroll.runs WHERE schema_name = 'again' ORDER BY run DESC LIMIT 1),
                     (SELECT round(total_value) FROM h_report WHERE node_id = 1),
                     (SELECT sum(total_value) FROM h_by_g_report WHERE node_id = 1),
                     (SELECT count(*) FROM h_ancestry));
END
$$;
CALL define();
CALL hierroll.track_changes('h');
SELECT refreshed();

-- The keys may be inferred or given, and the session's path may be another.
SELECT * FROM cost($$CALL define(); CALL hierroll.track_changes('h');
    CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', separator => '/', replace => true);
    CALL hierroll.add_measure('h', 'mean', 'f', 'v', 'n', 'id', 'AVG', replace => true)$$);
SET search_path = again, again_copy;
SELECT * FROM cost('CALL define()');
SET search_path = again;
SELECT settings[1] FROM hierroll.hierarchies WHERE schema_name = 'again';
SELECT refreshed();

-- One change costs only that.
SELECT * FROM cost($$CALL hierroll.add_measure('h', 'by_g', 'f', 'v * 2', group_by => 'g', replace => true)$$);
SELECT refreshed();
SELECT * FROM cost($$CALL hierroll.create_hierarchy('h', 'n', label => 'id + 1', replace => true)$$);
SELECT refreshed();
SELECT label FROM h_node ORDER BY 1;
SELECT stale FROM cost($$CALL hierroll.create_hierarchy('h', 'n', levels => 2, replace => true)$$);
SELECT * FROM cost($$CALL hierroll.create_hierarchy('h', 'n', levels => 2, node_filter => 'id > 0', replace => true)$$);
CALL define();
SELECT refreshed();

-- Views are put back without a full refresh.
DROP VIEW h_ancestry;
SELECT stale FROM cost('CALL define()');
DROP VIEW h_by_g_report;
SELECT stale FROM cost($$CALL hierroll.add_measure('h', 'by_g', 'f', 'v', group_by => 'g', replace => true)$$);
CREATE OR REPLACE VIEW h_ancestry AS SELECT 1 AS ancestor_id, 1 AS descendant_id, 0 AS distance;
SELECT stale FROM cost('CALL define()');
SELECT refreshed();

-- So are tables, columns, types and triggers, with one.
DROP TABLE h_by_g CASCADE;
SELECT stale FROM cost('CALL define()');
SELECT refreshed();
DROP TABLE h_node CASCADE;
SELECT stale FROM cost('CALL define()');
SELECT refreshed();
ALTER TABLE h_summary DROP total_value CASCADE;
CALL define();
SELECT refreshed();
ALTER TABLE n ALTER id TYPE bigint;
CALL define();
SELECT refreshed();
ALTER TABLE f DISABLE TRIGGER USER;
CALL define();
SELECT string_agg(DISTINCT tgenabled::text, '') FROM pg_trigger WHERE tgrelid = 'f'::regclass AND NOT tgisinternal;
SELECT refreshed();
SELECT refreshed();

-- A pipeline stays built.
CREATE TABLE again_copy.f (v int PRIMARY KEY);
CALL hierroll.create_pipeline('p', 'again', 'again_copy');
CALL hierroll.add_object('p', 'f', 'v');
CALL hierroll.build_pipeline('p');
CALL hierroll.create_pipeline('p', 'again', 'again_copy', replace => true);
CALL hierroll.run_pipeline('p');
SELECT count(*) FROM again_copy.f;

-- A definition leaves its dataset alone.
\set ECHO none
\i test/lib/copy_flow.sql
\set ECHO all
CALL hierroll.import_definition('d', copy_flow('f', 'copied', 'V'));
CALL hierroll.run_definition('d');
SELECT * FROM cost($$CALL hierroll.import_definition('d', copy_flow('f', 'copied', 'V'), replace => true)$$);

DROP SCHEMA again, again_copy CASCADE;
