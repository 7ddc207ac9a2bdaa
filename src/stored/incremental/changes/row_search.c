/* Streams the rows, and tests them until one passes. */
#include "postgres.h"

#include "pg/query.h"
#include "stored/incremental/changes/row_search.h"
#include "stored/sources.h"

typedef struct RowSearch
{
	RowTest test;
	void *argument;
	bool is_found;
} RowSearch;

static void
test_row(TupleTableSlot *row, void *argument)
{
	RowSearch *search = argument;

	search->is_found = search->is_found || search->test(row, search->argument);
}

bool
scope_has_row(const Scope *scope, const SqlExpr *filter, const List *columns, RowTest test,
			  void *argument)
{
	RowSearch search = {test, argument};

	query_read_typed(scope_query(scope, columns, filter), scope->inputs, NULL,
					 expression_list_types(columns), test_row, &search);
	return search.is_found;
}
