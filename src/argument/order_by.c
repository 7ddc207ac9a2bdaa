/* Checks each item of order_by as an expression, and has PostgreSQL say how it sorts. */
#include "postgres.h"

#include "argument/order_by.h"
#include "argument/split.h"

static NORETURN void
rethrow_for_order_by(MemoryContext context, const char *text)
{
	ErrorData *error;

	MemoryContextSwitchTo(context);
	error = argument_error("order_by");
	error->detail = psprintf("The argument is \"%s\".", text);
	error->hint = error->sqlerrcode == ERRCODE_UNDEFINED_FUNCTION
					  ? "Cast the value to a type that can be sorted, such as text."
					  : "Write it as you would after ORDER BY, as in 'position DESC, name'.";
	ReThrowError(error);
}

static List *
split_items(const Scope *nodes, const char *text)
{
	MemoryContext context = CurrentMemoryContext;
	List *volatile items = NIL;

	PG_TRY();
	{
		items = split_sort_list(text, nodes->column_names);
	}
	PG_CATCH();
	{
		rethrow_for_order_by(context, text);
	}
	PG_END_TRY();
	return items;
}

/* The query is only analyzed, to find the operator. */
static SortGroupClause *
sort_clause(const Scope *nodes, const SqlExpr *key, const char *options, const char *text)
{
	MemoryContext context = CurrentMemoryContext;
	const char *sql = psprintf("SELECT %s FROM %s ORDER BY 1 %s", key->sql, nodes->from, options);
	Query *volatile query = NULL;

	PG_TRY();
	{
		query = query_analyze(sql, nodes->inputs);
	}
	PG_CATCH();
	{
		rethrow_for_order_by(context, text);
	}
	PG_END_TRY();
	return linitial_node(SortGroupClause, query->sortClause);
}

OrderBy *
order_by_check(const Scope *nodes, const char *text)
{
	OrderBy *order = palloc0(sizeof(OrderBy));
	List *items = split_items(nodes, text);
	ListCell *cell;

	foreach (cell, items)
	{
		const SortListItem *item = lfirst(cell);
		SqlExpr *key = argument_expression(nodes, "order_by", item->expression);

		order->keys = lappend(order->keys, key);
		order->clauses = lappend(order->clauses, sort_clause(nodes, key, item->options, text));
	}
	return order;
}
