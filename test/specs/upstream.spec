# Hierarchies x and y both read a and b, in opposite orders. Their totals are twice the facts' 3.

setup
{
    CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
    CREATE TABLE fact (node int, amount int);
    CREATE TABLE extra (LIKE fact);
    INSERT INTO node VALUES (1, NULL), (2, 1);
    INSERT INTO fact VALUES (2, 3);
    CALL hierroll.create_hierarchy('a', 'node');
    CALL hierroll.create_hierarchy('b', 'node');
    CALL hierroll.create_hierarchy('x', 'node');
    CALL hierroll.create_hierarchy('y', 'node');
    CALL hierroll.add_measure('a', 'm', 'fact', 'amount', 'node');
    CALL hierroll.add_measure('b', 'm', 'fact', 'amount', 'node');
    CALL hierroll.add_measure('b', 'e', 'extra', 'amount', 'node');
    CALL hierroll.add_measure('b', 'g', 'fact', 'amount', 'node', group_by => 'amount');
    CALL hierroll.add_measure('x', 'first', 'a_summary', 'node_value', 'node_id');
    CALL hierroll.add_measure('x', 'second', 'b_summary', 'node_value', 'node_id');
    CALL hierroll.add_measure('y', 'first', 'b_summary', 'node_value', 'node_id');
    CALL hierroll.add_measure('y', 'second', 'a_summary', 'node_value', 'node_id');
    CALL hierroll.refresh('x');
}

teardown
{
    CALL hierroll.drop_hierarchy('x');
    CALL hierroll.drop_hierarchy('y');
    CALL hierroll.drop_hierarchy('a');
    CALL hierroll.drop_hierarchy('b');
    DROP TABLE node, fact, extra;
}

session one
setup { BEGIN; }
step one_add { INSERT INTO fact VALUES (2, 10); }
step one_a { CALL hierroll.refresh('a'); }
step one_b { CALL hierroll.refresh('b'); }
step one_x { CALL hierroll.refresh('x'); }
step one_alter_a { CALL hierroll.create_hierarchy('a', 'node', levels => 2, replace => true); }
step one_read_g { CALL hierroll.add_measure('x', 'third', 'b_g', 'node_value', 'node_id'); }
step one_block { LOCK a_summary IN SHARE MODE; }
step one_commit { COMMIT; }

session two
step two_x { CALL hierroll.refresh('x'); }
step two_skip { CALL hierroll.refresh('x', wait => false); }
step two_drop_g { CALL hierroll.drop_measure('b', 'g'); }
step total { SELECT sum(total_value) FROM x_summary WHERE node_id = 1; }
step ages { SELECT name, dense_rank() OVER (ORDER BY refreshed_at) FROM hierroll.hierarchies WHERE name IN ('a', 'b', 'x') ORDER BY 1; }

session three
step three_y { CALL hierroll.refresh('y'); }
step three_add { INSERT INTO fact VALUES (2, 10); }
step three_reload { TRUNCATE extra; INSERT INTO fact VALUES (2, 10); }

# A transaction that takes them one by one does not deadlock with a refresh of the last.
permutation one_add one_a two_x one_b one_x one_commit total
permutation one_a two_x one_alter_a one_x one_commit total

# Nor do two refreshes that need the same hierarchies. Both a and b see the commit, although only b was waited for.
permutation one_add one_b two_x three_y(two_x) one_commit total

# A fact that is committed while a is written is not in b either, so both have 13.
permutation one_block three_add two_x three_add one_commit total

# A source of b is reloaded while a is written, so a is refreshed again, and both have 23.
permutation one_block three_add two_x three_reload one_commit total

# With wait => false, a busy one is read as it is, and x is as old as that.
permutation one_add one_a two_skip ages one_commit total

# A drop sees a reader that is being defined.
permutation one_read_g two_drop_g one_commit
