
-- Change tracking. Only src/stored/incremental/log/change_log.c writes the log. It is not
-- dumped: a restored hierarchy finds no baseline in it, and so is refreshed in full.

CREATE TABLE hierroll.change_log (
    object_id integer NOT NULL,
    kind "char" NOT NULL,
    trigger oid NOT NULL,
    data bytea
) USING heap;
CREATE INDEX change_log_index ON hierroll.change_log (object_id, kind);
COMMENT ON TABLE hierroll.change_log IS 'what has changed in the sources of tracked hierarchies';

-- With no policy, this shuts out roles that have a right on every table, such as pg_read_all_data.
ALTER TABLE hierroll.change_log ENABLE ROW LEVEL SECURITY;

-- This is not dumped either. The first refresh after a restore lists the triggers again.
CREATE TABLE hierroll.logging_trigger (
    object_id integer REFERENCES hierroll.stored_hierarchy ON DELETE CASCADE,
    trigger oid,
    PRIMARY KEY (object_id, trigger)
) USING heap;
COMMENT ON TABLE hierroll.logging_trigger IS 'the triggers that may write to the change log';

CREATE FUNCTION hierroll.log_change() RETURNS trigger
    AS 'MODULE_PATHNAME', 'hierroll_log_change' LANGUAGE c;
COMMENT ON FUNCTION hierroll.log_change IS 'the trigger that track_changes installs';

CREATE PROCEDURE hierroll.track_changes(hierarchy text, enable boolean DEFAULT true)
    AS 'MODULE_PATHNAME', 'hierroll_track_changes_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.track_changes IS 'log changes to the sources of a hierarchy, so that a refresh need not read them whole';
