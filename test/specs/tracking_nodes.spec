# Moves beside refreshes and live_total. Nodes 2 and 3 are under 1, and 4 is under 2. They have 20, 300 and 4000.

setup
{
    CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
    CREATE TABLE fact (node int, amount int);
    CREATE INDEX ON node (parent);
    CREATE INDEX ON fact (node);
    INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
    INSERT INTO fact VALUES (2, 20), (3, 300), (4, 4000);

    -- Holds a refresh up after it has taken its snapshot.
    CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
    CALL hierroll.create_hierarchy('org', 'node');
    CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
    CREATE TRIGGER gate BEFORE UPDATE ON org_summary EXECUTE FUNCTION gate();
    CALL hierroll.track_changes('org');
    CALL hierroll.refresh('org');

    CREATE VIEW totals AS
    SELECT (SELECT array_agg(total_value ORDER BY node_id) FROM org_summary) AS stored,
           (SELECT array_agg(total_value ORDER BY id) FROM node, hierroll.live_total('org', 'amount', id)) AS live,
           (SELECT array_agg(parent_id ORDER BY node_id) FROM org_node) AS parents,
           (SELECT mode FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1);
}

teardown
{
    DROP VIEW totals;
    CALL hierroll.drop_hierarchy('org');
    DROP TABLE node, fact;
    DROP FUNCTION gate;
}

session one
setup { SET client_min_messages = error; }
step one_begin { BEGIN; }
step one_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step one_add { INSERT INTO fact VALUES (4, 1); }
step one_2_under_3 { UPDATE node SET parent = 3 WHERE id = 2; }
step one_refresh { CALL hierroll.refresh('org'); }
step one_lock_totals { LOCK org_summary, org_node; }
step one_totals { TABLE totals; }
step one_commit { COMMIT; }

session two
setup { SET client_min_messages = error; }
step two_begin { BEGIN; }
step two_4_under_3 { UPDATE node SET parent = 3 WHERE id = 4; }
step two_3_under_2 { UPDATE node SET parent = 2 WHERE id = 3; }
step two_refresh { CALL hierroll.refresh('org'); }
step two_commit { COMMIT; }

session other
setup { SET client_min_messages = error; }
step close_gate { SELECT FROM pg_advisory_lock(1); }
step open_gate { SELECT FROM pg_advisory_unlock(1); }
step break_loop { UPDATE node SET parent = 1 WHERE id = 3; }
step refresh { CALL hierroll.refresh('org'); }
step totals { TABLE totals; }
step live { SELECT total_value FROM hierroll.live_total('org', 'amount', 2); }
step verify { SELECT count(*) FROM hierroll.verify('org'); }

# A move commits during a refresh, which does not see it. live_total does, and waits for nobody.
permutation two_begin two_4_under_3 one_add close_gate one_begin one_refresh two_commit totals open_gate one_commit totals refresh totals verify
permutation two_begin two_4_under_3 one_add close_gate one_rr one_refresh two_commit open_gate one_totals one_commit refresh totals verify

# Two opposite moves make a loop that neither transaction sees, whether or not each refreshes.
permutation one_begin two_begin one_2_under_3 two_3_under_2 one_totals one_commit two_commit totals refresh totals verify break_loop refresh totals verify
permutation one_begin two_begin one_2_under_3 two_3_under_2 one_refresh two_refresh one_commit two_commit totals verify

# A snapshot from before a refresh keeps the entries that the refresh deleted.
permutation one_add one_rr one_totals two_4_under_3 refresh one_totals one_commit totals

# live_total does not wait for the stored tables: 4021.
permutation one_add one_begin one_lock_totals live one_commit
