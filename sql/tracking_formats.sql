-- What another version left in the log, or what is damaged, costs one full refresh and no error.
CREATE SCHEMA formats;
SET search_path = formats;
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
CREATE TABLE fact (node int, amount numeric);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1);
INSERT INTO fact VALUES (2, 10), (3, 20);
CALL hierroll.create_hierarchy('org', 'node');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node');
CALL hierroll.track_changes('org');
SELECT refreshed();
SELECT (regexp_match(tgname, '\d+'))[1] AS id FROM pg_trigger WHERE tgrelid = 'fact'::regclass LIMIT 1 \gset

-- Each change to the log has a new fact waiting, and is followed by another. That one is on a leaf
-- under the root, so an incremental refresh writes two rows.
CREATE FUNCTION after_change(object int, kind text, change text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO fact VALUES (2, 1);
    EXECUTE format('UPDATE hierroll.change_log SET %s WHERE object_id = %s AND kind = %L', change, object, kind);
    RETURN NEXT refreshed();
    INSERT INTO fact VALUES (3, 1);
    RETURN NEXT refreshed();
END
$$;
SELECT after_change(:id, 'b', 'data = data');

-- A baseline has a count where its format should be, as in 0.1.0; has a later format; or has the wrong length.
SELECT after_change(:id, 'b', $$data = overlay(data PLACING '\x1e000000' FROM 1)$$);
SELECT after_change(:id, 'b', $$data = overlay(data PLACING '\xf0f0f0f0' FROM 1)$$);
SELECT after_change(:id, 'b', 'data = substr(data, 1, length(data) - 1)');
SELECT after_change(:id, 'b', $$data = data || '\x00'$$);
SELECT after_change(:id, 'b', $$data = ''$$);
SELECT after_change(:id, 'b', 'data = NULL');

-- An entry is of an unknown kind or format, is cut short, has a row of an unknown kind or of a wrong
-- size, does not hold the watched columns, or has no rows.
SELECT after_change(:id, 't', $$kind = '?'$$);
SELECT after_change(:id, 't', $$data = overlay(data PLACING '\x02' FROM 1)$$);
SELECT after_change(:id, 't', 'data = substr(data, 1, length(data) - 1)');
SELECT after_change(:id, 't', $$data = overlay(data PLACING '?' FROM 2)$$);
SELECT after_change(:id, 't', $$data = overlay(data PLACING '\xffffffff' FROM 3)$$);
SELECT after_change(:id, 't', $$data = overlay(data PLACING '\x7f7f7f7f' FROM 7)$$);
SELECT after_change(:id, 't', $$data = ''$$);
SELECT after_change(:id, 't', 'data = NULL');

-- A row on its own, as 0.1.0 logs it, is followed.
SELECT after_change(:id, 't', $$kind = '+', data = substr(data, 7)$$);

-- Writers look at the baseline now and then, and do without one that they cannot read.
UPDATE hierroll.change_log SET data = NULL WHERE object_id = :id AND kind = 'b';
INSERT INTO fact SELECT 2, 1 FROM generate_series(1, 5000);
SELECT refreshed();

-- 30 at first, two for each of the sixteen changes, and 5,000.
SELECT total_value FROM org_summary WHERE node_id = 1;

-- A trigger with an unknown role logs no rows. It notes any write, whatever its other arguments are.
\set trigger hierroll_ :id _facts
CREATE OR REPLACE TRIGGER :trigger AFTER UPDATE ON fact FOR EACH ROW EXECUTE FUNCTION hierroll.log_change(:id, 'later', 'node');
UPDATE fact SET amount = 3 WHERE amount = 10;
SELECT kind FROM hierroll.change_log WHERE object_id = :id ORDER BY 1;

CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA formats CASCADE;
