# A refresh reads and writes its tables without a statement, and other sessions find no difference.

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
step fill { CALL hierroll.refresh('org'); UPDATE fact SET amount = 2; }
step begin { BEGIN; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step refresh { CALL hierroll.refresh('org'); }
step commit { COMMIT; }

session other
step build { CREATE INDEX CONCURRENTLY ON org_summary (node_value); }
step look_up { SET enable_seqscan = off; SELECT node_value, count(*) FROM org_summary WHERE node_value > 0 GROUP BY 1; RESET enable_seqscan; }
step read { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT total_value FROM org_summary WHERE node_id = 1 AND measure_type = 'amount'; }
step change_fact { UPDATE fact SET amount = 0 WHERE node = 1999; }
step hold_row { BEGIN; UPDATE org_summary SET measure_unit = 'x' WHERE node_id = 5; }
step end { COMMIT; }

# An index that is built meanwhile has all 2,000 rows, new or changed.
permutation begin refresh build commit look_up
permutation fill begin refresh build commit look_up

# Each changes what the other has read, so no order explains both: with new totals, and with changed ones.
permutation read serializable refresh change_fact commit end
permutation fill read serializable refresh change_fact commit end

# The refresh waits for a row, and does not overwrite a change that it has not seen.
permutation fill hold_row refresh end
