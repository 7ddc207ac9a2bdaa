# A copy is replaced by a row of the target's own while a run starts.

setup
{
    CREATE SCHEMA here;
    CREATE SCHEMA there;
    CREATE TABLE here.note AS SELECT 1 AS id, 'copy' AS body;
    CREATE TABLE there.note (id serial PRIMARY KEY, body text);
    CALL hierroll.create_pipeline('copier', 'here', 'there');
    CALL hierroll.add_object('copier', 'note', NULL, criteria => $$pg_advisory_xact_lock_shared(1)::text = ''$$);
    CALL hierroll.build_pipeline('copier');
    CALL hierroll.run_pipeline('copier');
}

teardown
{
    CALL hierroll.drop_pipeline('copier');
    SET client_min_messages = warning;
    DROP SCHEMA here, there CASCADE;
}

session a
step a_begin { BEGIN; DO $$ BEGIN PERFORM pg_advisory_xact_lock(1); END $$; }
step a_replace { DELETE FROM there.note; INSERT INTO there.note VALUES (1, 'own'); }
step a_commit { COMMIT; }

session b
step b_run { CALL hierroll.run_pipeline('copier'); }
step b_read { TABLE there.note; }

# The run waits for the writer before it looks at the copies, and so sees the change.
permutation a_begin a_replace b_run a_commit b_read
