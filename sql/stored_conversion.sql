-- A replace converts the stored rows, with all that users put on them, or refuses.
CREATE SCHEMA stored_conversion;
SET search_path = stored_conversion;
\set SHOW_CONTEXT never

-- Shows each refusal, and runs the statement in its hint. Then it checks a refresh, and takes all that back.
CREATE FUNCTION followed(statement text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    LOOP
        BEGIN
            EXECUTE statement;
            EXIT;
        EXCEPTION WHEN dependent_objects_still_exist THEN
            GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
            RETURN QUERY VALUES (SQLERRM), ('  ' || detail), ('  ' || hint);
            EXECUTE substring(hint FROM 'run: (.*)');
        END;
    END LOOP;
    CALL hierroll.refresh('h');
    RETURN QUERY SELECT 'wrong rows: ' || count(*) FROM hierroll.verify('h');
    RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
END
$$;
\pset format unaligned

CREATE TABLE n (id int PRIMARY KEY, parent int, code int);
INSERT INTO n VALUES (1, NULL, 1), (2, 1, 3), (3, 1, 2);
CREATE TABLE f AS SELECT * FROM (VALUES (2, 100, 1.4, 'a'), (3, 50, 1.6, 'a'), (3, 7, NULL, 'b')) v (node, amount, size, kind);
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
CALL hierroll.add_measure('h', 'm', 'f', 'amount', 'node');
CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => 'size, kind');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');
ALTER TABLE h_node ADD note text;
ALTER TABLE h_summary ADD note text, ADD FOREIGN KEY (node_id) REFERENCES h_node;
ALTER TABLE h_g ADD note text, ADD FOREIGN KEY (node_id) REFERENCES h_node ON DELETE CASCADE;
UPDATE h_node SET note = 'node ' || node_id WHERE node_id > 1;
UPDATE h_summary SET note = 'total ' || total_value WHERE node_id > 1;
UPDATE h_g SET note = 'group ' || total_value WHERE node_id > 1;
CREATE TABLE memo (node int REFERENCES h_node ON DELETE CASCADE);
INSERT INTO memo VALUES (2);
ALTER TABLE h_node ENABLE ROW LEVEL SECURITY;
CREATE POLICY "not 3" ON h_node AS RESTRICTIVE FOR SELECT TO pg_monitor USING (node_id <> 3);
COMMENT ON POLICY "not 3" ON h_node IS 'it''s mine';
CREATE PROCEDURE show_notes(OUT notes text) LANGUAGE sql AS $$
    SELECT string_agg(node_id || ': ' || note, ', ' ORDER BY note)
    FROM (SELECT node_id, note FROM h_node UNION ALL SELECT node_id, note FROM h_summary
          UNION ALL SELECT node_id, note FROM h_g) notes
$$;

-- A wider id. The rows are whole before the next refresh too.
ALTER TABLE n ALTER id TYPE bigint;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', replace => true);
SELECT pg_typeof(node_id), parent_id, ancestors, total_value FROM h_report WHERE node_id = 3;
CALL hierroll.refresh('h');
CALL show_notes(NULL);
TABLE memo;
SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint WHERE confrelid = 'h_node'::regclass ORDER BY 1;
SELECT permissive, roles, cmd, qual, obj_description(oid, 'pg_policy') FROM pg_policies JOIN pg_policy ON polname = policyname
WHERE polname = 'not 3';

-- Another id would swap the notes of 2 and 3.
SELECT followed($$CALL hierroll.create_hierarchy('h', 'n', 'code', 'parent', replace => true)$$);

-- Text ids: first what cannot take them goes, and then the rows are converted.
ALTER TABLE n ALTER id TYPE text, ALTER parent TYPE text;
ALTER TABLE f ALTER node TYPE text;
\set VERBOSITY terse
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', replace => true);
\set VERBOSITY default
DROP TABLE memo;
SELECT followed($$CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', replace => true)$$);
DROP POLICY "not 3" ON h_node;
BEGIN;
UPDATE n SET id = 'A' || id, parent = 'A' || parent;
UPDATE f SET node = 'A' || node;
SELECT followed($$CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', replace => true)$$);
ROLLBACK;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', replace => true);
CALL hierroll.refresh('h');
CALL show_notes(NULL);

-- Groups: another type, another order, and one fewer that told no rows apart.
CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => 'kind, size::float8 AS size', replace => true);
CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => 'size', replace => true);
CALL hierroll.refresh('h');
CALL show_notes(NULL);

-- Other values, rounded ones, a further group, and a move to another table keep nothing.
SELECT followed($$CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => '3 - size AS size', replace => true)$$);
SELECT followed($$CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => 'size::int AS size', replace => true)$$);
SELECT followed($$CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', replace => true, group_by => 'size', target => 'other')$$);
SELECT followed($$CALL hierroll.add_measure('h', 'm', 'f', 'amount', 'node', group_by => 'kind', replace => true)$$);
ALTER TABLE h_g ADD checked boolean NOT NULL DEFAULT false;
SELECT followed($$CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => 'size, kind', replace => true)$$);
ALTER TABLE h_summary DROP CONSTRAINT h_summary_node_id_fkey;
CALL hierroll.drop_hierarchy('h');

-- An enum that is a group and an attribute is swapped for a new type.
CREATE TYPE kind AS ENUM ('a', 'b', 'unused');
ALTER TABLE f ALTER kind TYPE kind USING kind::kind;
ALTER TABLE n ADD kinds kind[] DEFAULT '{a}';
ALTER TABLE n ALTER kinds DROP DEFAULT;
CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', attributes => 'kinds');
CALL hierroll.add_measure('h', 'g', 'f', 'amount', 'node', group_by => 'kind');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');
ALTER TYPE kind RENAME TO old_kind;
CREATE TYPE kind AS ENUM ('b', 'a');
ALTER TABLE f ALTER kind TYPE kind USING kind::text::kind;
ALTER TABLE n ALTER kinds TYPE kind[] USING kinds::text::kind[];
DROP TYPE old_kind;
SELECT kinds, kind, total_value FROM h_g_report WHERE depth = 0 ORDER BY kind;
CALL hierroll.refresh('h');
INSERT INTO f VALUES ('2', 1, 1, 'b');
CALL hierroll.refresh('h');
SELECT mode, (SELECT count(*) FROM hierroll.verify('h')) AS wrong FROM hierroll.runs WHERE name = 'h' ORDER BY run DESC LIMIT 1;

-- A label in use goes, so the totals must be worked out anew.
ALTER TYPE kind RENAME TO old_kind;
CREATE TYPE kind AS ENUM ('a');
ALTER TABLE f ALTER kind TYPE kind USING 'a';
ALTER TABLE n ALTER kinds TYPE kind[] USING kinds::text::kind[];
DO $$ BEGIN DROP TYPE old_kind; EXCEPTION WHEN dependent_objects_still_exist THEN RAISE NOTICE 'refused'; END $$;
CALL hierroll.refresh('stored_conversion.h');
DROP TYPE old_kind;
SELECT kind, total_value FROM h_g_report WHERE depth = 0;

CALL hierroll.drop_hierarchy('h');
SET client_min_messages = warning;
DROP SCHEMA stored_conversion CASCADE;
