# Runs of a pipeline beside writers and each other.

setup
{
    CREATE SCHEMA here;
    CREATE SCHEMA there;
    CREATE TABLE here.parent AS SELECT 1 AS id, 'a' AS code;
    CREATE TABLE here.child AS SELECT 'x' AS code, 1 AS parent_id;
    CREATE TABLE there.parent (id int GENERATED ALWAYS AS IDENTITY (START 7) PRIMARY KEY, code text UNIQUE);
    CREATE TABLE there.child (code text PRIMARY KEY, parent_id int REFERENCES there.parent);
    CALL hierroll.create_pipeline('copier', 'here', 'there');
    CALL hierroll.add_object('copier', 'parent', 'code', criteria => $$pg_advisory_xact_lock_shared(1)::text = ''$$);
    CALL hierroll.add_object('copier', 'child', 'code');
    CALL hierroll.build_pipeline('copier');
}

teardown
{
    CALL hierroll.drop_pipeline('copier');
    SET client_min_messages = warning;
    DROP SCHEMA here, there CASCADE;
}

session a
step a_begin { BEGIN; }
step a_run { CALL hierroll.run_pipeline('copier'); }
step a_hold_gate { DO $$ BEGIN PERFORM pg_advisory_xact_lock(1); END $$; }
step a_change_source { UPDATE here.parent SET id = 2, code = 'b'; UPDATE here.child SET parent_id = 2; }
step a_add_to_target { INSERT INTO there.parent (code) VALUES ('a'); }
step a_commit { COMMIT; }

session b
step b_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM there.child; }
step b_run { CALL hierroll.run_pipeline('copier'); }
step b_read { SELECT c.code, p.code AS parent FROM there.child c LEFT JOIN there.parent p ON p.id = parent_id; }
step b_counts { SELECT name, inserted, unchanged FROM hierroll.executables WHERE pipeline = 'copier'; }
step b_end { ROLLBACK; }

# A second run waits, and then finds nothing to write.
permutation a_begin a_run b_run a_commit b_counts

# Under an older snapshot it fails instead.
permutation b_snapshot a_run b_run b_end

# All sources are read as of one moment.
permutation a_begin a_hold_gate b_run a_change_source a_commit b_read

# A parent that reaches the target during the run is matched, and found by its children.
permutation a_begin a_hold_gate b_run a_add_to_target a_commit b_read b_counts
