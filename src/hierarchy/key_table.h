/* The rows of one SELECT, held in memory as a list of keys for each group of its columns. */
#ifndef HIERROLL_HIERARCHY_KEY_TABLE_H
#define HIERROLL_HIERARCHY_KEY_TABLE_H

#include "argument/argument.h"
#include "forest/keys.h"
#include "pg/memory.h"
#include "pg/row_batch.h"

typedef struct KeyColumn
{
	int position; /* of its first part in the select list */
	KeyList keys;

	bool lacks_made_up_rows;

	/* These rows, in rising order, have no key in the list. */
	int32 *null_rows;
	Size null_count;
	Size null_capacity;
} KeyColumn;

/* A zeroed KeyTable is an empty one. */
typedef struct KeyTable
{
	List *select; /* of SqlExpr */
	List *columns;
	int32 rows;
} KeyTable;

/* Makes a column outside any table, which the caller fills row by row. */
extern KeyColumn *key_column_create(const KeyLayout *layout);
extern void key_column_free(KeyColumn *column);

extern KeyColumn *key_table_add(KeyTable *table, const List *parts, const KeyLayout *layout);
extern void key_table_read(KeyTable *table, const Scope *scope, const SqlExpr *filter);

/* Runs the table's query, but leaves its rows to the handler, which may pass them on below. */
extern void key_table_scan(const KeyTable *table, const Scope *scope, const SqlExpr *filter,
						   BatchHandler handler, void *state);

/* These take a value for each item of the select list. */
extern void key_table_add_row(KeyTable *table, const Datum *values, const bool *nulls);
extern void key_table_make_up_row(KeyTable *table, const Datum *values, const bool *nulls);

/* Turns a number for each of the column's keys into a number for each row, in place. */
extern void key_column_spread(const KeyColumn *column, int32 *numbers, int32 for_null);

static inline int32
key_column_rows(const KeyColumn *column)
{
	return column->keys.count + column->null_count;
}

/* Adds a row that has no key. */
static inline void
key_column_add_null(KeyColumn *column)
{
	int32 row = key_column_rows(column);

	reserve_array(column->null_rows, column->null_capacity, column->null_count + 1);
	column->null_rows[column->null_count++] = row;
}

#endif
