-- A refresh writes a table directly where it can. All that a user has put on the table still holds.
CREATE SCHEMA stored_writes;
SET search_path = stored_writes;
\set SHOW_CONTEXT never
\set VERBOSITY terse

-- A binary tree, with more rows than are stored in one batch. Each node has one fact of 1.
CREATE TABLE node AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 2500) i;
CREATE TABLE fact (node int, amount numeric, kind text);
CREATE PROCEDURE start_anew() LANGUAGE sql AS $$
    TRUNCATE fact;
    INSERT INTO fact SELECT id, 1, CASE WHEN id % 2 = 0 THEN 'even' END FROM node;
    CALL hierroll.drop_hierarchy('org', if_exists => true);
    CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
    CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
$$;
CREATE FUNCTION refreshed(OUT written bigint, OUT wrong bigint, OUT total numeric) LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.refresh('org');
    written := rows_written FROM hierroll.runs ORDER BY run DESC LIMIT 1;
    wrong := count(*) FROM hierroll.verify('org');
    total := total_value FROM org_summary WHERE node_id = 1 AND measure_type = 'amount';
END $$;
-- The rows that meet a condition, found by an index and by a scan.
CREATE FUNCTION found(rows text, OUT by_index bigint, OUT by_scan bigint) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexscan = on SET enable_bitmapscan = on AS $$
BEGIN
    EXECUTE 'SELECT count(*) FROM ' || rows INTO by_index;
    SET LOCAL enable_seqscan = on; SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off;
    EXECUTE 'SELECT count(*) FROM ' || rows INTO by_scan;
END $$;
SET client_min_messages = warning;

-- Indexes of every kind get new and changed rows. The tree has 1,250 leaves.
CALL start_anew();
CREATE INDEX ON org_summary (total_value DESC) INCLUDE (node_id);
CREATE INDEX ON org_summary ((node_value * 10)) WHERE child_value = 0;
CREATE INDEX ON org_node USING hash (label);
CREATE INDEX ON org_node USING gin ((string_to_array(label_path, '/')));
SELECT * FROM refreshed();
SELECT * FROM found('org_node WHERE node_id > 0');
SELECT * FROM found('org_summary WHERE total_value = 1');
SELECT * FROM found('org_summary WHERE node_value * 10 = 10 AND child_value = 0');
SELECT * FROM found($$org_node WHERE label = '77'$$);
SELECT * FROM found($$org_node WHERE string_to_array(label_path, '/') @> '{625}'$$);
UPDATE fact SET amount = 2;
UPDATE node SET parent = 625 WHERE id = 2000;
SELECT * FROM refreshed();
UPDATE node SET parent = 1000 WHERE id = 2000;
SELECT wrong FROM refreshed();
SELECT * FROM found('org_summary WHERE total_value = 2');
SELECT * FROM found('org_summary WHERE node_value * 10 = 20 AND child_value = 0');
SELECT * FROM found($$org_node WHERE string_to_array(label_path, '/') @> '{1000}'$$);

-- Updates stay on their pages. A BRIN index still learns of them.
CALL start_anew();
SELECT reloptions FROM pg_class WHERE oid = 'org_summary'::regclass;
SELECT * FROM refreshed();
BEGIN;
UPDATE fact SET amount = 2 WHERE node % 2 = 0;
CALL hierroll.refresh('org');
SELECT n_tup_upd, n_tup_hot_upd FROM pg_stat_xact_user_tables WHERE relid = 'org_summary'::regclass;
ROLLBACK;
CREATE INDEX ON org_summary USING brin (node_value) WITH (pages_per_range = 1);
UPDATE fact SET amount = 99 WHERE node = 1234;
SELECT * FROM refreshed();
SELECT * FROM found('org_summary WHERE node_value = 99');

-- A fillfactor of the user's outlasts a new definition.
ALTER TABLE org_summary SET (fillfactor = 100);
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', levels => 3, replace => true);
SELECT reloptions FROM pg_class WHERE oid = 'org_summary'::regclass;

-- Constraints refuse new rows, and a failed or undone refresh leaves nothing.
CALL start_anew();
ALTER TABLE org_summary ADD CONSTRAINT own CHECK (total_value < 2500);
CALL hierroll.refresh('org');
ALTER TABLE org_summary DROP CONSTRAINT own, ADD CONSTRAINT own UNIQUE (total_value);
CALL hierroll.refresh('org');
ALTER TABLE org_summary DROP CONSTRAINT own, ADD CONSTRAINT own EXCLUDE (total_value WITH =);
CALL hierroll.refresh('org');
ALTER TABLE org_summary DROP CONSTRAINT own, ALTER measure_unit SET NOT NULL;
CALL hierroll.refresh('org');
ALTER TABLE org_summary ALTER measure_unit DROP NOT NULL;
CREATE DOMAIN required AS int NOT NULL;
ALTER TABLE org_summary ADD own required;
CALL hierroll.refresh('org');
ALTER TABLE org_summary DROP own;
BEGIN;
CALL hierroll.refresh('org');
ROLLBACK;
SELECT * FROM found('org_node WHERE node_id > 0');
SELECT * FROM refreshed();

-- They refuse changed rows too.
ALTER TABLE org_summary ADD CONSTRAINT own CHECK (node_value < 5);
UPDATE fact SET amount = 5 WHERE node IN (8, 9);
CALL hierroll.refresh('org');
ALTER TABLE org_summary DROP CONSTRAINT own;
CREATE UNIQUE INDEX own ON org_summary (node_value) WHERE node_value > 1;
CALL hierroll.refresh('org');

-- A refresh that is cancelled among its rows leaves nothing either.
CALL start_anew();
CREATE FUNCTION cancel_at(node int) RETURNS bool LANGUAGE sql AS
    'SELECT CASE WHEN node = 2047 THEN pg_cancel_backend(pg_backend_pid()) AND pg_sleep(60) IS NULL END';
ALTER TABLE org_summary ADD CONSTRAINT own CHECK (cancel_at(node_id));
CALL hierroll.refresh('org');
SELECT * FROM found('org_summary WHERE node_id > 0');
ALTER TABLE org_summary DROP CONSTRAINT own;
SELECT * FROM refreshed();

-- Each kind of added column is filled, and keeps its value in an update.
CREATE FUNCTION with_column(definition text, OUT after_insert text, OUT after_update text) LANGUAGE plpgsql AS $$
BEGIN
    CALL start_anew();
    EXECUTE 'ALTER TABLE org_summary ADD own ' || definition;
    CALL hierroll.refresh('org');
    after_insert := concat(count(own), ' up to ', max(own)) FROM org_summary;
    UPDATE fact SET amount = 2;
    CALL hierroll.refresh('org');
    after_update := concat(count(own), ' up to ', max(own)) FROM org_summary;
END $$;
CREATE DOMAIN seven AS int DEFAULT 7;
SELECT definition, w.*
FROM unnest(ARRAY['int', 'int DEFAULT 3', 'seven', 'serial', 'int GENERATED ALWAYS AS IDENTITY',
                  'numeric GENERATED ALWAYS AS (total_value * 10) STORED']) definition, with_column(definition) w;

-- So do one that was added to a full table, and a long value. A modifier rounds.
CALL start_anew();
SELECT * FROM refreshed();
ALTER TABLE org_summary ADD gone int, ADD flag int DEFAULT 5, ADD note text;
ALTER TABLE org_summary DROP gone;
UPDATE org_summary SET note = (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 1000) i) WHERE node_id = 1;
UPDATE fact SET amount = 2;
SELECT * FROM refreshed();
SELECT sum(flag), max(length(note)) FROM org_summary;
DROP VIEW org_report;
ALTER TABLE org_summary ALTER node_value TYPE numeric(9, 1);
UPDATE fact SET amount = 2.26 WHERE node = 1;
CALL hierroll.refresh('org');
SELECT node_value, total_value FROM org_summary WHERE node_id = 1;

-- Each kind of trigger fires as often as for one INSERT and one UPDATE, and finds the rows by index.
CREATE TABLE fired (event text, seen bigint);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO fired SELECT TG_OP, CASE TG_LEVEL WHEN 'STATEMENT' THEN (SELECT sum(node_value) FROM org_summary WHERE node_id > 0) END;
    RETURN NEW;
END $$;
CREATE FUNCTION note_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO fired SELECT TG_OP, count(*) FROM changed;
    RETURN NULL;
END $$;
CREATE FUNCTION with_trigger(definition text) RETURNS TABLE (event text, times bigint, seen bigint) LANGUAGE plpgsql AS $$
BEGIN
    CALL start_anew();
    TRUNCATE fired;
    EXECUTE 'CREATE ' || definition;
    CALL hierroll.refresh('org');
    UPDATE fact SET amount = 2 WHERE node = 4;
    CALL hierroll.refresh('org');
    CALL hierroll.refresh('org');
    RETURN QUERY SELECT f.event, count(*), max(f.seen) FROM fired f GROUP BY 1 ORDER BY 1;
END $$;
SELECT * FROM with_trigger('TRIGGER own AFTER INSERT OR UPDATE OF node_value ON org_summary EXECUTE FUNCTION note()');
SELECT * FROM with_trigger('TRIGGER own BEFORE INSERT OR UPDATE ON org_summary EXECUTE FUNCTION note()');
SELECT * FROM with_trigger('TRIGGER own AFTER INSERT OR UPDATE ON org_summary FOR EACH ROW EXECUTE FUNCTION note()');
SELECT * FROM with_trigger('TRIGGER own AFTER INSERT ON org_summary REFERENCING NEW TABLE changed EXECUTE FUNCTION note_changed()');
SELECT * FROM with_trigger('TRIGGER own AFTER UPDATE ON org_summary REFERENCING OLD TABLE changed EXECUTE FUNCTION note_changed()');
SELECT * FROM with_trigger($$RULE own AS ON INSERT TO org_summary DO ALSO INSERT INTO fired VALUES ('rule')$$);

-- A trigger that changes the rows that are still to be updated makes the refresh fail as a whole.
CALL start_anew();
SELECT * FROM refreshed();
CREATE FUNCTION touch_totals() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE org_summary SET measure_unit = NULL; RETURN NULL; END';
CREATE TRIGGER own AFTER DELETE ON org_summary EXECUTE FUNCTION touch_totals();
DELETE FROM fact WHERE node = 2500;
DELETE FROM node WHERE id = 2500;
CALL hierroll.refresh('org');
INSERT INTO node VALUES (2500, 1250);

-- A concurrent build that fails early leaves an index that takes no rows. A later failure leaves one that does.
CALL start_anew();
SELECT * FROM refreshed();
CREATE UNIQUE INDEX CONCURRENTLY own ON org_summary (node_value);
CREATE UNIQUE INDEX half_built ON org_summary (node_value) WHERE node_value > 2;
UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'half_built'::regclass;
UPDATE fact SET amount = 2;
SELECT * FROM refreshed();
UPDATE fact SET amount = 3 WHERE node IN (8, 9);
CALL hierroll.refresh('org');

-- A published table cannot be updated without a replica identity.
CALL start_anew();
SET client_min_messages = error;
CREATE PUBLICATION regress_totals FOR TABLE org_summary;
SET client_min_messages = warning;
ALTER TABLE org_summary REPLICA IDENTITY NOTHING;
SELECT * FROM refreshed();
UPDATE fact SET amount = 2;
CALL hierroll.refresh('org');
DROP PUBLICATION regress_totals;

-- Whatever differs in a stored row is found and mended, in whichever order the rows lie.
CALL start_anew();
CALL hierroll.add_measure('org', 'by kind', 'fact', 'amount', 'node', group_by => 'kind', target => 'org_kinds');
SELECT wrong, total FROM refreshed();
CLUSTER org_node USING org_node_pkey;
UPDATE org_node SET label = '1001' WHERE node_id = 1000;
UPDATE org_node SET label_path = overlay(label_path PLACING 'x' FROM 15) WHERE node_id = 2000;
UPDATE org_node SET ancestors[5] = 0 WHERE node_id = 2001;
UPDATE org_node SET level_10 = 'x' WHERE node_id = 2;
UPDATE org_node SET level_10 = NULL WHERE node_id = 2002;
UPDATE org_node SET is_leaf = NOT is_leaf WHERE node_id = 3;
UPDATE org_node SET status = repeat('ok', 100000) WHERE node_id = 4;
UPDATE org_summary SET node_value = 1.0 WHERE node_id = 5;
UPDATE org_summary SET measure_type = 'amounT' WHERE node_id = 6;
UPDATE org_kinds SET total_value = 0 WHERE node_id = 7 AND kind IS NULL;
UPDATE org_kinds SET kind = 'odd' WHERE node_id = 8 AND kind IS NULL;
SELECT * FROM refreshed();

-- The owner's rights and policies on its own tables hold.
CALL hierroll.drop_hierarchy('org');
CREATE ROLE regress_writes_owner;
GRANT ALL ON SCHEMA stored_writes TO regress_writes_owner;
GRANT ALL ON node, fact TO regress_writes_owner;
SET ROLE regress_writes_owner;
CALL start_anew();
REVOKE INSERT ON org_summary FROM regress_writes_owner;
CALL hierroll.refresh('org');
GRANT INSERT ON org_summary TO regress_writes_owner;
SELECT * FROM refreshed();
UPDATE fact SET amount = 2;
REVOKE UPDATE ON org_summary FROM regress_writes_owner;
CALL hierroll.refresh('org');
GRANT UPDATE ON org_summary TO regress_writes_owner;
REVOKE SELECT ON org_summary FROM regress_writes_owner;
SELECT count(*) FROM hierroll.verify('org');
GRANT SELECT ON org_summary TO regress_writes_owner;
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent', apply_policies => true, replace => true);
ALTER TABLE org_summary ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON org_summary USING (true) WITH CHECK (node_value < 2);
CALL hierroll.refresh('org');
ALTER POLICY own ON org_summary WITH CHECK (true);

-- Under a policy, grouped rows are compared by SQL. Here they also lie in another order.
CALL hierroll.add_measure('org', 'by kind', 'fact', 'amount', 'node', group_by => 'kind', target => 'org_kinds');
SELECT wrong, total FROM refreshed();
CREATE INDEX backward ON org_kinds (node_id DESC);
CLUSTER org_kinds USING backward;
UPDATE org_kinds SET total_value = 0 WHERE node_id = 7;
DELETE FROM org_kinds WHERE node_id = 2500;
INSERT INTO org_kinds (node_id, measure_type, kind) VALUES (2499, 'by kind', 'even'), (0, 'by kind', NULL);
SELECT problem, count(*) FROM hierroll.verify('org') GROUP BY 1 ORDER BY 1;
ALTER TABLE org_kinds ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON org_kinds USING (true);
SELECT * FROM refreshed();
RESET ROLE;

CALL hierroll.drop_hierarchy('org');
DROP SCHEMA stored_writes CASCADE;
DROP ROLE regress_writes_owner;
