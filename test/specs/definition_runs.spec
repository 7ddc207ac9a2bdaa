# Runs of a definition beside readers, writers and each other.

setup
{
    CREATE TABLE item AS SELECT 1 AS n;
    CREATE VIEW gate AS SELECT 0 AS n FROM pg_advisory_xact_lock_shared(1);
    CALL hierroll.import_definition('copier', '<BatchCalcJobDefinition>
        <datasources><name>Gate</name><sourceName>Gate</sourceName><fields><name>N</name></fields></datasources>
        <datasources><name>Items</name><sourceName>Item</sourceName><fields><name>N</name></fields></datasources>
        <writebacks><name>First</name><sourceName>Gate</sourceName>
            <storageType>Analytics</storageType><targetObjectName>gate_copy</targetObjectName></writebacks>
        <writebacks><name>Second</name><sourceName>Items</sourceName>
            <storageType>Analytics</storageType><targetObjectName>item_copy</targetObjectName></writebacks>
        </BatchCalcJobDefinition>');
    CALL hierroll.run_definition('copier');
}

teardown
{
    CALL hierroll.drop_definition('copier', drop_datasets => true);
    DROP VIEW gate;
    DROP TABLE item;
}

session a
step a_begin { BEGIN; }
step a_add { INSERT INTO item VALUES (2); }
step a_run { CALL hierroll.run_definition('copier'); }
step a_hold_gate { DO $$ BEGIN PERFORM pg_advisory_xact_lock(1); END $$; }
step a_commit { COMMIT; }

session b
step b_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM item; }
step b_run { CALL hierroll.run_definition('copier'); }
step b_read { SELECT * FROM item_copy ORDER BY 1; }
step b_end { ROLLBACK; }

# A reader is not blocked by a refill, and an old snapshot keeps the old rows.
permutation a_begin a_add a_run b_read b_snapshot a_commit b_read b_end b_read

# A second run waits, and then sees what the first one's transaction did.
permutation a_begin a_add a_run b_run a_commit b_read

# Under an older snapshot it fails instead.
permutation b_snapshot a_add a_run b_run b_end b_read

# All sources are read as of one moment: a row committed during the run is not seen.
permutation a_begin a_hold_gate b_run a_add a_commit b_read
