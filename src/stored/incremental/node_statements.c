/* Nets the changed rows once more, by the bytes of just some expressions. */
#include "postgres.h"

#include "argument/keytype.h"
#include "stored/incremental/node_statements.h"

static KeyList *
statement_of(Statements *statements, const TupleTableSlot *row, int first)
{
	key_list_clear(&statements->probe);
	key_list_add_values(&statements->probe, row->tts_values + first, row->tts_isnull + first);
	return &statements->probe;
}

static void
count_statement(TupleTableSlot *row, void *argument)
{
	Statements *statements = argument;
	Size known = statements->distinct->keys.count;
	int32 number;

	keymap_intern(statements->distinct, statement_of(statements, row, 1), &number);
	reserve_array(statements->counts, statements->capacity, known + 1);
	if ((Size) number == known)
		statements->counts[number] = 0;
	statements->counts[number] += DatumGetInt64(row->tts_values[0]);
}

Statements *
statements_net(const Shape *shape, const Changes *changes, const TableChanges *nodes,
			   const List *expressions)
{
	Statements *statements = palloc0(sizeof(Statements));

	statements->distinct = keymap_create(layout_for_values(expressions));
	key_list_init(&statements->probe, statements->distinct->keys.layout);
	query_read(psprintf("SELECT " CHANGE_COUNT ", %s FROM %s %s%s",
						expression_list_sql(expressions), nodes->rows->name, shape->nodes->alias,
						where_clause(shape->node_filter)),
			   &changes->inputs, NULL, count_statement, statements);
	return statements;
}

int32
statements_find(Statements *statements, const TupleTableSlot *row, int first)
{
	int32 number;

	keymap_lookup(statements->distinct, statement_of(statements, row, first), &number);
	return number;
}
