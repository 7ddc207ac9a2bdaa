# Row-level security is turned on and off beside readers of the views, and beside another such change.
setup
{
	CREATE ROLE regress_reader IN ROLE pg_read_all_data;
	CREATE TABLE n AS SELECT 1 AS id, NULL::int AS parent;
	CREATE TABLE f AS SELECT 1 AS node, 5 AS amount;
	CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
	CALL hierroll.add_measure('h', 'm', 'n', '1', 'id');
	CALL hierroll.add_measure('h', 'mean', 'f', 'amount', 'node', aggregate => 'avg');
	CALL hierroll.track_changes('h');
	CALL hierroll.refresh('h');
}

teardown
{
	CALL hierroll.drop_hierarchy('h');
	DROP TABLE n, f;
	DROP ROLE regress_reader;
}

session first
step begin { BEGIN; }
step lock_nodes { LOCK h_node; }
step secure_nodes { ALTER TABLE h_node ENABLE ROW LEVEL SECURITY; }
step open_nodes { ALTER TABLE h_node DISABLE ROW LEVEL SECURITY; }
step alter_nodes { ALTER TABLE h_node ADD note text; }
step secure_facts { ALTER TABLE f ENABLE ROW LEVEL SECURITY; }
step commit { COMMIT; }

session second
step secure_summary { ALTER TABLE h_summary ENABLE ROW LEVEL SECURITY; }
step open_summary { ALTER TABLE h_summary DISABLE ROW LEVEL SECURITY; }

session reader
setup { SET ROLE regress_reader; }
step wait_for_view { SELECT FROM h_report LIMIT 0; }
step read { SELECT count(*) FROM h_report; }
step read_state { SELECT count(*) FROM h_summary_tally; }
teardown { RESET ROLE; }

# The reader holds the view and waits for the table, which is no deadlock.
permutation read begin lock_nodes wait_for_view secure_nodes commit read

# The view must not be opened while the other table is being closed.
permutation secure_nodes begin open_nodes secure_summary commit read

# Nor must a state table.
permutation read_state secure_summary begin secure_facts open_summary commit read_state

# The one whose turn it is changes the view while the other waits, as happens in a parallel restore.
permutation begin alter_nodes secure_summary secure_nodes commit read read_state
