/* Reads the rows of a query into columns of keys. */
#include "postgres.h"

#include "argument/local_copy.h"
#include "hierarchy/key_table.h"
#include "pg/bulk_query.h"

#define MAX_ROWS (PG_INT32_MAX / 2)

KeyColumn *
key_column_create(const KeyLayout *layout)
{
	KeyColumn *column = palloc0(sizeof(KeyColumn));

	key_list_init(&column->keys, layout);
	reserve_array(column->null_rows, column->null_capacity, 1);
	return column;
}

void
key_column_free(KeyColumn *column)
{
	key_list_free(&column->keys);
	pfree(column->null_rows);
}

KeyColumn *
key_table_add(KeyTable *table, const List *parts, const KeyLayout *layout)
{
	KeyColumn *column = key_column_create(layout);

	column->position = list_length(table->select);
	table->select = list_concat(table->select, parts);
	table->columns = lappend(table->columns, column);
	return column;
}

static pg_attribute_always_inline void
add_row(KeyTable *table, const Datum *values, const bool *nulls, bool is_made_up)
{
	ListCell *cell;

	if (table->rows == MAX_ROWS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a hierarchy can have at most %d rows of nodes or edges", MAX_ROWS),
				errhint("Split the work with a filter."));
	foreach (cell, table->columns)
	{
		KeyColumn *column = lfirst(cell);

		if (is_made_up && column->lacks_made_up_rows)
			continue;
		if (!key_list_add_values(&column->keys, values + column->position,
								 nulls + column->position))
			key_column_add_null(column);
		Assert(key_column_rows(column) == table->rows + 1);
	}
	table->rows++;
}

void
key_table_add_row(KeyTable *table, const Datum *values, const bool *nulls)
{
	add_row(table, values, nulls, false);
}

void
key_table_make_up_row(KeyTable *table, const Datum *values, const bool *nulls)
{
	add_row(table, values, nulls, true);
}

void
key_table_scan(const KeyTable *table, const Scope *scope, const SqlExpr *filter,
			   BatchHandler handler, void *state)
{
	const char *select = expression_list_sql(table->select);
	LocalCopy copy = local_copy_begin(scope, select, where_clause(filter));
	BulkQuery query = bulk_query_plan(
		psprintf("SELECT %s FROM %s%s", select, copy.scope->from, where_clause(filter)),
		copy.scope->inputs);

	bulk_query_run(&query, psprintf("reading %ss", scope->alias),
				   expression_list_types(table->select), handler, state);
	local_copy_end(copy);
}

static void
keep_rows(void *table, const RowBatch *rows)
{
	for (int row = 0; row < rows->count; row++)
		add_row(table, batch_values(rows, row), batch_nulls(rows, row), false);
}

void
key_table_read(KeyTable *table, const Scope *scope, const SqlExpr *filter)
{
	key_table_scan(table, scope, filter, keep_rows, table);
}

void
key_column_spread(const KeyColumn *column, int32 *numbers, int32 for_null)
{
	Size nulls = column->null_count;

	for (int32 row = key_column_rows(column) - 1; nulls > 0; row--)
	{
		if (column->null_rows[nulls - 1] == row)
		{
			numbers[row] = for_null;
			nulls--;
		}
		else
			numbers[row] = numbers[row - nulls];
	}
}
