/* Builds and runs a query over an executable's stored rows. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/subscription.h"
#include "pipeline/rows/row_query.h"

char *
new_alias(const ExecutableRows *rows, const char *stem)
{
	return psprintf("%s_%d", stem, ++rows->pipeline_rows->aliases);
}

RowQuery *
row_query_from(const ExecutableRows *rows, const char *from_item)
{
	RowQuery *query = palloc0(sizeof(RowQuery));

	query->rows = rows;
	query->alias = new_alias(rows, "source");
	initStringInfo(&query->from);
	appendStringInfo(&query->from, "%s AS %s", from_item, query->alias);
	return query;
}

RowQuery *
row_query(const ExecutableRows *rows, RowStore *store)
{
	RowQuery *query;

	Assert(store != NULL);
	query = row_query_from(rows, store->name);
	query->stores = list_make1(store);
	query->row_count = rowstore_count(store);
	return query;
}

const char *
use_store(RowQuery *query, RowStore *store)
{
	query->stores = list_append_unique_ptr(query->stores, store);
	return store->name;
}

const char *
nested_from(RowQuery *outer, const RowQuery *inner)
{
	outer->stores = list_concat_unique_ptr(outer->stores, inner->stores);
	return inner->from.data;
}

char *
source_value(const RowQuery *query, const SqlExpr *value)
{
	const Executable *executable = query->rows->executable;
	char *stored = psprintf("%s.v%d", query->alias, value_number(query->rows, value));

	if (!list_member_ptr(executable->late_values, value))
		return stored;
	return psprintf("(SELECT %s FROM (SELECT (%s).*) AS %s)", value->sql, stored,
					quote_identifier(executable->scope->alias));
}

List *
column_values(const char *alias, const List *names)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, names)
		values = lappend(values, psprintf("%s.%s", alias, quote_identifier(lfirst(cell))));
	return values;
}

/* To offer every store to every query would be quadratic in the number of tables. */
QueryInputs *
row_query_inputs(const RowQuery *query)
{
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	ListCell *cell;

	inputs->params = query->params.params;
	foreach (cell, query->stores)
		rowstore_offer(lfirst(cell), inputs);
	return inputs;
}

/* Stored rows and tables just loaded lack statistics, and a bad guess could be quadratic. */
GucScope
plan_linear_joins(void)
{
	GucScope settings = guc_scope_begin();

	prefer_hash_joins();
	guc_set("jit", "off");
	return settings;
}

void
row_query_read(const RowQuery *query, const char *sql, RowHandler handler, void *argument)
{
	GucScope settings = plan_linear_joins();

	check_query_first_copies_done(sql, row_query_inputs(query));
	query_read(sql, row_query_inputs(query), psprintf("reading %s", query->rows->executable->name),
			   handler, argument);
	guc_scope_end(settings);
}
