# Who waits for the readers of the wide views. Each measure's total is 3.

setup
{
    CREATE TABLE node AS SELECT 1 AS id, NULL::int AS parent, 3 AS amount;
    CALL hierroll.create_hierarchy('h', 'node', 'id', 'parent');
    CALL hierroll.add_measure('h', 'a', 'node', 'amount');
    CALL hierroll.add_measure('h', 'b', 'node', 'amount', group_by => 'amount', target => 'shared');
    CALL hierroll.refresh('h');
    CALL hierroll.add_measure('h', 'c', 'node', 'amount', group_by => 'amount', target => 'shared');
}

teardown
{
    CALL hierroll.drop_hierarchy('h');
    DROP TABLE node;
}

session owner
setup { BEGIN; }
step refresh { CALL hierroll.refresh('h'); }
step same { CALL hierroll.create_hierarchy('h', 'node', 'id', 'parent', replace => true); }
step new_value { CALL hierroll.add_measure('h', 'b', 'node', 'amount + 0', group_by => 'amount', target => 'shared', replace => true); }
step add { CALL hierroll.add_measure('h', 'd', 'node', 'amount'); }
step commit { COMMIT; }

session reader
step read_wide { SELECT a FROM h_wide; }
step read_shared { SELECT b, c FROM shared_wide; }
step read_report { SELECT total_value FROM h_report; }

# Neither a first refresh nor a replace that keeps the columns blocks a reader.
permutation same new_value refresh read_wide read_shared commit read_shared

# A new measure blocks the readers of just its own view.
permutation add read_report read_shared read_wide commit
