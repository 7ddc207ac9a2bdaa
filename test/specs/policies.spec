# Row-level security is turned on and off beside readers of the views, and beside another such change.
setup
{
	CREATE ROLE regress_reader IN ROLE pg_read_all_data;
	CREATE TABLE n AS SELECT 1 AS id, NULL::int AS parent;
	CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
	CALL hierroll.add_measure('h', 'm', 'n', '1', 'id');
	CALL hierroll.refresh('h');
}

teardown
{
	CALL hierroll.drop_hierarchy('h');
	DROP TABLE n;
	DROP ROLE regress_reader;
}

session first
step begin { BEGIN; }
step lock_nodes { LOCK h_node; }
step secure_nodes { ALTER TABLE h_node ENABLE ROW LEVEL SECURITY; }
step open_nodes { ALTER TABLE h_node DISABLE ROW LEVEL SECURITY; }
step commit { COMMIT; }

session second
step secure_summary { ALTER TABLE h_summary ENABLE ROW LEVEL SECURITY; }

session reader
setup { SET ROLE regress_reader; }
step wait_for_view { SELECT FROM h_report LIMIT 0; }
step read { SELECT count(*) FROM h_report; }
teardown { RESET ROLE; }

# The reader holds the view and waits for the table, which is no deadlock.
permutation read begin lock_nodes wait_for_view secure_nodes commit read

# The view must not be opened while the other table is being closed.
permutation secure_nodes begin open_nodes secure_summary commit read
