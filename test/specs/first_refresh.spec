# A first refresh fills its tables and builds their indexes without blocking a reader.

setup
{
	CREATE TABLE node AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 2000) i;
	CREATE TABLE fact AS SELECT id AS node, 1 AS amount FROM node;
	CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
	CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
}

teardown
{
	CALL hierroll.drop_hierarchy('org');
	DROP TABLE node, fact;
}

session writer
step refresh { BEGIN; CALL hierroll.refresh('org'); }
step commit { COMMIT; }

session reader
setup { SET enable_seqscan = off; }
step open { BEGIN; }
step read { SELECT count(*), max(total_value) FROM org_report WHERE node_id > 0; }
step close { COMMIT; }

# The reader sees no row, and then all 2,000. Nor does the refresh wait for it.
permutation open read refresh read commit read close
