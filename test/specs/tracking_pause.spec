# One table's logging is paused, and a writer that found it so is open during the refresh that ends the pause.
# Its row must count once it commits, and the other table, with its 100 facts, must never be read again.

setup
{
    CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
    CREATE TABLE loaded (node int, amount int);
    CREATE TABLE bystander (node int, amount int);
    INSERT INTO node VALUES (1, NULL), (2, 1);
    INSERT INTO bystander SELECT 2, 1 FROM generate_series(1, 100);
    CALL hierroll.create_hierarchy('org', 'node');
    CALL hierroll.add_measure('org', 'loaded', 'loaded', 'amount', 'node');
    CALL hierroll.add_measure('org', 'bystander', 'bystander', 'amount', 'node');
    CALL hierroll.track_changes('org');
}
setup { CALL hierroll.refresh('org'); }
setup { INSERT INTO loaded SELECT 2, 1 FROM generate_series(1, 70000); DELETE FROM loaded; }

teardown
{
    CALL hierroll.drop_hierarchy('org');
    DROP TABLE node, loaded, bystander;
}

session writer
step write { BEGIN; INSERT INTO loaded VALUES (2, 7); INSERT INTO bystander VALUES (2, 5); }
step commit { COMMIT; }

session refresher
step refresh
{
    CALL hierroll.refresh('org');
    SELECT reason, facts, ARRAY(SELECT total_value FROM org_summary WHERE node_id = 1 ORDER BY measure_type) AS totals
    FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1;
}

permutation write refresh refresh commit refresh refresh
