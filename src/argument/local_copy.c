/* Copies the plain columns of a Citus table into a row store, and offers that in its place. */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "argument/local_copy.h"
#include "pg/citus.h"
#include "pg/quote.h"
#include "pg/snapshot.h"
#include "pg/strings.h"

#define COPY_NAME "hierroll_copy"

static Query *
analyze_over(const Scope *scope, const char *select, const char *where)
{
	return query_analyze(psprintf("SELECT %s FROM %s%s", select, scope->from, where),
						 scope->inputs);
}

/* Whatever depends on a setting is at most stable. */
static bool
may_use_settings(const Scope *scope, const char *select, const char *where)
{
	return contain_mutable_functions((Node *) analyze_over(scope, select, where));
}

static bool
reads_citus_table(const Scope *scope)
{
	List *relids = lock_for_reading(scope->relid);
	ListCell *cell;

	foreach (cell, relids)
		if (is_citus_table(lfirst_oid(cell)))
			return true;
	return false;
}

bool
needs_local_copy(const Scope *scope, const char *select, const char *where)
{
	return OidIsValid(scope->relid) && citus_is_installed() &&
		   may_use_settings(scope, select, where) && reads_citus_table(scope);
}

static const char *
used_columns(const Scope *scope, const char *select, const char *where)
{
	List *vars = pull_vars_of_level((Node *) analyze_over(scope, select, where), 0);
	List *names = NIL;
	ListCell *cell;

	foreach (cell, vars)
	{
		AttrNumber number = lfirst_node(Var, cell)->varattno;

		if (number == InvalidAttrNumber)
			return "*";
		names = append_unique_string(names, get_attname(scope->relid, number, false));
	}
	return quote_columns(names);
}

LocalCopy
local_copy_begin(const Scope *scope, const char *select, const char *where)
{
	QueryInputs *inputs;
	const char *sql;
	RowStore *rows;

	if (!needs_local_copy(scope, select, where))
		return (LocalCopy){scope};
	sql = psprintf("SELECT %s FROM %s%s", used_columns(scope, select, where), scope->from,
				   may_use_settings(scope, "", where) ? "" : where);
	rows = rowstore_create(COPY_NAME, ExecTypeFromTL(query_analyze(sql, scope->inputs)->targetList),
						   1);
	query_read(sql, scope->inputs, psprintf("fetching %ss", scope->alias), rowstore_add_slot, rows);

	inputs = palloc0(sizeof(QueryInputs));
	if (scope->inputs != NULL)
		*inputs = *scope->inputs;
	rowstore_offer(rows, inputs);
	return (LocalCopy){scope_over(scope, COPY_NAME, inputs), rows};
}

void
local_copy_end(LocalCopy copy)
{
	if (copy.rows != NULL)
		rowstore_end(copy.rows);
}
