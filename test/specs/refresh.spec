# Refreshes take turns, and block neither readers nor writers. The root's total starts at 3.

setup
{
    CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
    CREATE TABLE fact (node int, amount int);
    INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1);
    INSERT INTO fact VALUES (2, 3);

    -- Holds a refresh up between its reading of the nodes and of the facts.
    CREATE FUNCTION gate() RETURNS boolean LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN true; END $$;
    CALL hierroll.create_hierarchy('org', 'node', node_filter => 'gate()');
    CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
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
step one_add { INSERT INTO fact VALUES (2, 10); }
step one_refresh { CALL hierroll.refresh('org'); }
step one_verify { SELECT problem, node_id FROM hierroll.verify('org'); }
step one_drill { SELECT value FROM hierroll.drill('org', 'amount', 1); }
step one_commit { COMMIT; }

session two
step two_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step two_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step two_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step two_add { INSERT INTO fact VALUES (3, 100); }
step two_move { UPDATE node SET parent = 2 WHERE id = 3; }
step two_read { SELECT node_id, total_value, depth FROM org_summary JOIN org_node USING (node_id) ORDER BY 1; }

# Versions of PostgreSQL differ in which of two conflicts they find first.
step two_refresh
{
    DO $$ BEGIN CALL hierroll.refresh('org'); EXCEPTION WHEN serialization_failure THEN RAISE 'could not serialize'; END $$;
}
step two_skip { CALL hierroll.refresh('org', wait => false); }
step two_reload { TRUNCATE fact; INSERT INTO fact VALUES (2, 7); }
step two_rebuild { ALTER TABLE fact RENAME TO old; CREATE TABLE fact AS SELECT 2 AS node, 7 AS amount; DROP TABLE old; }
step two_annotate { UPDATE org_summary SET measure_unit = 'EUR' WHERE node_id = 1; }
step two_commit { COMMIT; }

session other
step close_gate { SELECT FROM pg_advisory_lock(1); }
step open_gate { SELECT FROM pg_advisory_unlock(1); }
step refresh { CALL hierroll.refresh('org'); }
step total { SELECT total_value FROM org_summary WHERE node_id = 1; }

# The second waits, and gives 13 or a serialization error.
permutation one_rc one_add one_refresh two_rc two_refresh one_commit two_commit total
permutation one_rr one_add one_refresh two_rr two_refresh one_commit two_commit total
permutation one_ser one_add one_refresh two_ser two_refresh one_commit two_commit total

# Both add and both refresh: no deadlock, and the next refresh has all that was committed.
permutation one_rc two_rc one_add two_add one_refresh two_refresh one_commit two_commit refresh total
permutation one_rr two_rr one_add two_add one_refresh two_refresh one_commit two_commit refresh total
permutation one_ser two_ser one_add two_add one_refresh two_refresh one_commit two_commit refresh total

# While a refresh is open, a reader gets the whole old summary, a writer goes on, and wait => false skips.
permutation one_rc one_add one_refresh two_rc two_read two_skip two_commit two_add two_move one_commit total
permutation one_rr one_add one_refresh two_rr two_read two_skip two_commit two_add two_move one_commit total
permutation one_ser one_add one_refresh two_ser two_read two_skip two_commit two_add two_move one_commit total

# Nodes and facts come from one snapshot: what commits in between is left for the next refresh.
permutation close_gate one_rc one_refresh two_add open_gate one_commit total refresh total
permutation close_gate one_rr one_refresh two_add open_gate one_commit total refresh total
permutation close_gate one_ser one_refresh two_add open_gate one_commit total refresh total

# A refresh that waits for a table to be reloaded sees the new rows, not an empty table.
permutation two_rc two_reload one_refresh two_commit total

# Where the snapshot is older than the new rows, that is an error, and the total stays 3.
permutation two_rc two_reload one_rr one_refresh two_commit one_commit total
permutation two_rc two_rebuild one_ser one_refresh two_commit one_commit total
permutation two_rc two_reload one_verify two_commit
permutation two_rc two_reload one_drill two_commit

# A stored row that somebody updates meanwhile is not passed over in silence.
permutation one_add two_rc two_annotate one_refresh two_commit refresh total
