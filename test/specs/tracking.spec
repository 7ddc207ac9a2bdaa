# Every committed change is counted once, whenever it commits. The root's total starts at 3.

setup
{
    CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
    CREATE TABLE fact (node int, amount int);
    INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1);
    INSERT INTO fact VALUES (2, 3);

    -- Holds a refresh up after it has taken its snapshot.
    CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
    CALL hierroll.create_hierarchy('org', 'node');
    CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
    CREATE TRIGGER gate BEFORE UPDATE ON org_summary EXECUTE FUNCTION gate();
    CALL hierroll.track_changes('org');
    CALL hierroll.refresh('org');
}

teardown
{
    CALL hierroll.drop_hierarchy('org');
    DROP TABLE node, fact;
    DROP FUNCTION gate;
}

session one
step one_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step one_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step one_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step one_snapshot { SELECT count(*) FROM fact; }
step one_add { INSERT INTO fact VALUES (2, 10); }
step one_track { CALL hierroll.track_changes('org'); }
step one_refresh { CALL hierroll.refresh('org'); }
step one_commit { COMMIT; }

session two
step two_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step two_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step two_add { INSERT INTO fact VALUES (3, 100); }
step two_flood { INSERT INTO fact SELECT 3, 0 FROM generate_series(1, 60000); }
step two_refresh { CALL hierroll.refresh('org'); }
step two_commit { COMMIT; }
step two_rollback { ROLLBACK; }

session other
step close_gate { SELECT FROM pg_advisory_lock(1); }
step open_gate { SELECT FROM pg_advisory_unlock(1); }
step add { INSERT INTO fact VALUES (2, 1000); }
step untrack { CALL hierroll.track_changes('org', enable => false); }
step refresh { CALL hierroll.refresh('org'); }
step total
{
    SELECT total_value, mode, reason FROM org_summary, hierroll.runs
    WHERE node_id = 1 AND name = 'org' ORDER BY run DESC LIMIT 1;
}

# A writer logs before a refresh and commits during it: 13, then 113.
permutation two_rc two_add one_add close_gate one_rc one_refresh two_commit open_gate one_commit total refresh total
permutation two_rr two_add one_add close_gate one_rr one_refresh two_commit open_gate one_commit total refresh total
permutation two_ser two_add one_add close_gate one_ser one_refresh two_commit open_gate one_commit total refresh total

# Writers under one root wait neither for each other nor for an open refresh: 13, then 1113.
permutation one_rc one_add one_refresh two_rc two_add add two_commit one_commit total refresh total
permutation one_rr one_add one_refresh two_rc two_add add two_commit one_commit total refresh total
permutation one_ser one_add one_refresh two_rc two_add add two_commit one_commit total refresh total

# Of two refreshes, only one applies a change: 1003.
permutation add one_rc one_refresh two_rc two_refresh one_commit two_commit total
permutation add one_rr one_refresh two_rr two_refresh one_commit two_commit total
permutation add one_ser one_refresh two_ser two_refresh one_commit two_commit total

# A change made after the snapshot but before tracking began is not lost: 1003 in the end.
permutation untrack one_rc one_snapshot add one_track one_refresh one_commit total refresh total refresh total
permutation untrack one_rr one_snapshot add one_track one_refresh one_commit total refresh total refresh total
permutation untrack one_ser one_snapshot add one_track one_refresh one_commit total refresh total refresh total

# A writer found the log paused, and commits after the refresh that resumed it: 3, then 13.
permutation two_flood one_rc one_add refresh total one_commit refresh total add refresh total

# A pause counts only once it is committed: 1003.
permutation two_rc two_flood add two_rollback refresh total
