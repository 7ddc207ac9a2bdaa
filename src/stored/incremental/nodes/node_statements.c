/* Nets the changed rows once more, by the bytes of just some expressions. */
#include "postgres.h"

#include "stored/incremental/nodes/node_statements.h"

static void
count_statement(TupleTableSlot *row, void *statements)
{
	row_counts_add(statements, row, 1, DatumGetInt64(row->tts_values[0]));
}

RowCounts *
statements_net(const Shape *shape, const Changes *changes, const TableChanges *nodes,
			   const List *expressions)
{
	RowCounts *statements = row_counts_create(expressions);

	query_read(psprintf("SELECT " CHANGE_COUNT ", %s FROM %s %s%s",
						expression_list_sql(expressions), nodes->rows->name, shape->nodes->alias,
						where_clause(shape->node_filter)),
			   &changes->inputs, NULL, count_statement, statements);
	return statements;
}
