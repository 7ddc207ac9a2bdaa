# Making and dropping triggers never costs a writer its transaction, or a change.

setup
{
    CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, name text);
    CREATE TABLE fact (node int, amount int, units int);
    INSERT INTO node VALUES (1, NULL), (2, 1);
    INSERT INTO fact VALUES (2, 3);
    CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
    CALL hierroll.create_hierarchy('org', 'node');
    CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
    CREATE TRIGGER gate BEFORE INSERT ON org_summary EXECUTE FUNCTION gate();
}

teardown
{
    SET client_min_messages = warning;
    CALL hierroll.drop_hierarchy('org', if_exists => true);
    DROP TABLE node, fact;
    DROP FUNCTION gate;
}

session writer
step begin { BEGIN; }
step old_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1; }
step add { INSERT INTO fact VALUES (2, 10); }
step rename { UPDATE node SET name = 'z'; }
step empty { TRUNCATE fact; }
step own_refresh { CALL hierroll.refresh('org'); }
step commit { COMMIT; }
step close_gate { SELECT FROM pg_advisory_lock(1); }
step open_gate { SELECT FROM pg_advisory_unlock(1); }

session owner
step track { CALL hierroll.track_changes('org'); }
step track_or_yield
{
    DO $$ BEGIN CALL hierroll.track_changes('org'); EXCEPTION WHEN deadlock_detected THEN RAISE NOTICE 'yielded'; END $$;
}
step untrack { CALL hierroll.track_changes('org', enable => false); }
step drop { CALL hierroll.drop_hierarchy('org'); }
step relabel { CALL hierroll.create_hierarchy('org', 'node', label => 'name', replace => true); }
step add_units { CALL hierroll.add_measure('org', 'units', 'fact', 'units', 'node'); }
step rebuild { CREATE TABLE new AS TABLE fact; DROP TABLE fact; ALTER TABLE new RENAME TO fact; }
step unlist { DELETE FROM hierroll.logging_trigger; CREATE SCHEMA empties_caches; DROP SCHEMA empties_caches; }
step refresh { CALL hierroll.refresh('org'); }
step total
{
    SELECT total_value, mode, reason FROM org_summary, hierroll.runs
    WHERE node_id = 1 AND name = 'org' ORDER BY run DESC LIMIT 1;
}

# The writer takes the tables in either order, or goes on to a stronger lock. Both sides succeed.
permutation begin add track rename commit
permutation begin rename track add commit
permutation begin add track empty commit
permutation track begin add untrack rename commit
permutation track begin rename untrack add commit
permutation track begin add drop rename commit
permutation track begin add add_units rename commit
permutation track begin add add_units empty commit
permutation track begin rename relabel add commit

# The writer wants the hierarchy itself, so one side must lose.
permutation begin add track_or_yield own_refresh(track_or_yield) commit

# A refresh does not wait to put triggers back: 3, then 13, then 23 incrementally.
permutation track rebuild begin add refresh total commit refresh total add refresh total

# Nor does it block a writer while it calculates. That write is not logged, and not lost: 3, 13, 23.
permutation track rebuild close_gate refresh add open_gate total refresh total add refresh total

# A writer whose snapshot is older than the triggers logs all the same: 13.
permutation old_snapshot track refresh add commit refresh total

# As after a restore, a writer found its trigger not listed, and commits after the refresh: 3, 13, 23.
permutation track unlist begin add refresh total commit refresh total add refresh total
