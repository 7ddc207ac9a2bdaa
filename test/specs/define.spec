# Changes to one stored hierarchy take turns, and each sees what the one before it did.

setup
{
	CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
	CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
}

teardown
{
	SET client_min_messages = warning;
	CALL hierroll.drop_hierarchy('h', if_exists => true);
	CALL hierroll.drop_hierarchy('other', if_exists => true);
	DROP TABLE n;
}

session a
setup { BEGIN; }
step a_serializable { SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; }
step a_add { CALL hierroll.add_measure('h', 'm', 'n', 'id', 'id'); }
step a_change { CALL hierroll.add_measure('h', 'm', 'n', '-id', 'id', replace => true); }
step a_create { CALL hierroll.create_hierarchy('other', 'n', 'id', 'parent'); }
step a_drop { CALL hierroll.drop_hierarchy('h'); }
step a_commit { COMMIT; }

session b
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_add { CALL hierroll.add_measure('h', 'm', 'n', 'id', 'id'); }
step b_add_other { CALL hierroll.add_measure('other', 'm', 'n', 'id', 'id'); }
step b_change { CALL hierroll.add_measure('other', 'm', 'n', '-id', 'id', replace => true); }
step b_create { CALL hierroll.create_hierarchy('other', 'n', 'id', 'parent', levels => 1, replace => true); }
step b_replace { CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', levels => 1, replace => true); }
step b_commit { COMMIT; }
step b_list { SELECT name, levels FROM hierroll.hierarchies ORDER BY 1; }

permutation a_add b_add a_commit
permutation a_drop b_add a_commit
permutation a_drop b_replace a_commit b_list
permutation a_create b_create a_commit b_list
permutation a_add b_repeatable b_add a_commit b_commit
permutation a_drop b_repeatable b_add a_commit b_commit

# Different hierarchies do not wait for each other. Unless both change a view, they do not conflict either.
permutation b_create a_add b_add_other a_commit
permutation b_create b_add b_add_other a_serializable b_serializable a_change b_change a_commit b_commit
