-- Each hierarchy's next refresh is full, and lists its triggers.
CREATE TABLE hierroll.logging_trigger (
    object_id integer REFERENCES hierroll.stored_hierarchy ON DELETE CASCADE,
    trigger oid,
    PRIMARY KEY (object_id, trigger)
) USING heap;
COMMENT ON TABLE hierroll.logging_trigger IS 'the triggers that may write to the change log';

-- 0.1.0 left entries out of an index that was being rebuilt concurrently. No refresh would delete
-- those, and a later REINDEX would have them counted twice.
REINDEX TABLE hierroll.change_log;

CREATE PROCEDURE hierroll.delete_stray_entries() AS 'MODULE_PATHNAME', 'hierroll_delete_stray_entries' LANGUAGE c;
CALL hierroll.delete_stray_entries();
DROP PROCEDURE hierroll.delete_stray_entries;

-- 0.1.0 gave one name to the row triggers on all of a hierarchy's fact tables, so that none of them
-- could be attached to another. ALTER TRIGGER would lock readers and writers out of the tables.
WITH RECURSIVE renamed (oid, name) AS (
    SELECT t.oid, pg_catalog.format('%s_%s', tgname, tgrelid)
    FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_class c ON c.oid = tgrelid
    WHERE tgfoid = 'hierroll.log_change'::pg_catalog.regproc AND relkind = 'p' AND tgparentid = 0
      AND tgname ~ '^hierroll_[0-9]+_(facts|shape)'
    UNION ALL
    SELECT t.oid, r.name FROM renamed r JOIN pg_catalog.pg_trigger t ON t.tgparentid = r.oid)
UPDATE pg_catalog.pg_trigger t SET tgname = r.name FROM renamed r WHERE t.oid = r.oid;

