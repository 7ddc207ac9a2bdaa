-- A replace keeps the settings that give stored expressions their meaning.
CREATE SCHEMA keep;
CREATE SCHEMA keep_a;
CREATE SCHEMA keep_b;
SET search_path = keep, keep_a;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, MDY';
CREATE TABLE n (id int PRIMARY KEY, parent int REFERENCES n, name text);
CREATE TABLE f (n int REFERENCES n, v int, at timestamptz);
INSERT INTO n VALUES (1, NULL, 'HQ');
INSERT INTO f VALUES (1, 100, '2025-01-31 23:30+00');
CREATE FUNCTION keep_a.scaled(int) RETURNS int IMMUTABLE RETURN $1 * 2;
CREATE FUNCTION keep_b.scaled(int) RETURNS int IMMUTABLE RETURN $1 * 3;
CREATE FUNCTION keep_a.shown(text) RETURNS text IMMUTABLE RETURN 'a ' || $1;
CREATE FUNCTION keep_b.shown(text) RETURNS text IMMUTABLE RETURN 'b ' || $1;
CREATE FUNCTION keep_b.only_b(text) RETURNS text IMMUTABLE RETURN 'only ' || $1;
CREATE FUNCTION totals() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.refresh('keep.h');
    RETURN (SELECT string_agg(concat_ws(' ', label, measure_type, total_value), ', ' ORDER BY measure_type) FROM keep.h_report);
END
$$;
CALL hierroll.create_hierarchy('h', 'n');
CALL hierroll.add_measure('h', 'january', 'f', 'v', fact_filter => $$at < '02/01/2025'$$);

-- In Berlin the fact is February's, and the date is the second of January.
SET TimeZone = 'Europe/Berlin';
SET DateStyle = 'ISO, DMY';
CALL hierroll.create_hierarchy('h', 'n', label => 'name', replace => true);
SELECT totals();
CALL hierroll.create_hierarchy('h', 'n', label => 'name', replace => true, new_settings => true);
SELECT refreshed_at FROM hierroll.measures WHERE schema_name = 'keep';
SELECT totals();
CALL hierroll.drop_measure('h', 'january');

-- New arguments mean what the caller sees, and the measure keeps keep_a's function.
CALL hierroll.add_measure('h', 'scaled', 'f', 'scaled(v)');
SET search_path = '';
CALL hierroll.create_hierarchy('keep.h', 'keep.n', label => 'shown(name)', replace => true);
SELECT keep.totals();
SET search_path = keep, keep_b;
CALL hierroll.create_hierarchy('h', 'n', label => 'only_b(name)', replace => true);
SELECT totals();

-- No path serves both. Either way out works.
CALL hierroll.create_hierarchy('h', 'n', label => 'shown(name)', replace => true);
CALL hierroll.create_hierarchy('h', 'n', label => 'keep_b.shown(name)', replace => true);
SELECT totals();
CALL hierroll.create_hierarchy('h', 'n', label => 'shown(name)', replace => true, new_settings => true);
SELECT totals();

-- Where the measure does not mind, the same text follows the caller.
CALL hierroll.add_measure('h', 'scaled', 'f', 'keep_b.scaled(v)', replace => true);
SET search_path = keep, keep_a;
CALL hierroll.create_hierarchy('h', 'n', label => 'shown(name)', replace => true);
SELECT totals();

-- A definition's sources are read in its time zone.
\set ECHO none
\i test/lib/copy_flow.sql
\set ECHO all
CREATE VIEW by_day AS SELECT at::date::text AS day FROM f;
SELECT copy_flow('by_day', 'days', 'Day') AS flow \gset
SET TimeZone = 'UTC';
CALL hierroll.import_definition('d', :'flow');
SET TimeZone = 'Europe/Berlin';
CALL hierroll.import_definition('d', :'flow', replace => true);
SELECT * FROM hierroll.preview('d', 'S');
CALL hierroll.import_definition('d', :'flow', replace => true, new_settings => true);
SELECT * FROM hierroll.preview('d', 'S');

-- A pipeline's criteria keep their time zone and their functions.
CREATE TABLE keep_a.f (v int PRIMARY KEY);
CREATE TABLE keep_b.f (v int PRIMARY KEY);
SET TimeZone = 'UTC';
CALL hierroll.create_pipeline('p', 'keep', 'keep_a');
CALL hierroll.add_object('p', 'f', 'v', criteria => $$at < '2025-02-01' AND scaled(v) = 200$$);
SET TimeZone = 'Europe/Berlin';
SET search_path = keep, keep_b;
CALL hierroll.create_pipeline('p', 'keep', 'keep_b', replace => true);
CALL hierroll.build_pipeline('p');
SELECT object, source_rows FROM hierroll.validate_pipeline('p');
CALL hierroll.create_pipeline('p', 'keep', 'keep_b', replace => true, new_settings => true);
CALL hierroll.build_pipeline('p');
SELECT object, source_rows FROM hierroll.validate_pipeline('p');

SET client_min_messages = warning;
DROP SCHEMA keep, keep_a, keep_b CASCADE;
