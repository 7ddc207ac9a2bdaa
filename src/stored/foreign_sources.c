/* Checks that the foreign tables which a refresh has read are not suddenly empty. */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/foreign_table.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/foreign_sources.h"
#include "stored/sources.h"

typedef struct Probe
{
	const ForeignRead *read;
	bool has_rows;
} Probe;

static void
probe_table(void *argument)
{
	Probe *probe = argument;

	probe->has_rows = foreign_table_has_rows(probe->read);
}

static void
check_table(ForeignSources *sources, const ForeignRead *read)
{
	char *name = quote_relation(read->relid);
	Probe probe = {read};

	if (find_string(sources->asked, name) >= 0)
		return;
	sources->asked = lappend(sources->asked, name);

	/* Some wrappers refuse a query without conditions. Such a table cannot be checked. */
	if (attempt(probe_table, &probe) != NULL)
		return;
	if (probe.has_rows)
		sources->with_rows = lappend(sources->with_rows, name);
	else if (!sources->accept_empty &&
			 find_string(sources->plan->last_findings->foreign_tables, name) >= 0)
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("foreign table %s had rows at the last refresh, and now reads as empty", name),
			errdetail("A table that is being truncated and loaded again looks like that."),
			errhint("Retry the transaction. If the table is meant to be empty, run "
					"CALL hierroll.refresh(%s, full_refresh => true).",
					quote_literal_cstr(object_qualified_name(sources->plan->stored->object))));
}

static bool
any_is_foreign(const List *relids)
{
	ListCell *cell;

	foreach (cell, relids)
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_FOREIGN_TABLE)
			return true;
	return false;
}

/* A shard that the filter rules out is not asked, as it was not for its rows. */
static void
check_scope(ForeignSources *sources, const Scope *scope, const List *expressions,
			const SqlExpr *filter)
{
	MemoryContext caller;
	ListCell *cell;

	if (!any_is_foreign(sources->plan->sources))
		return;
	caller = MemoryContextSwitchTo(sources->context);
	foreach (cell, foreign_reads(scope_query(scope, expressions, filter)))
		check_table(sources, lfirst(cell));
	MemoryContextSwitchTo(caller);
}

void
foreign_sources_check_nodes(ForeignSources *sources)
{
	const StoredHierarchy *stored = sources->plan->stored;
	const Shape *shape = stored->shape;

	check_scope(sources, shape->nodes, node_expressions(stored), shape->node_filter);
	if (shape->edges != NULL)
		check_scope(sources, shape->edges, edge_expressions(stored), shape->edge_filter);
}

void
foreign_sources_check_facts(ForeignSources *sources)
{
	GucScope settings = guc_scope_begin();
	ListCell *cell;

	/* This is how the shards were chosen; see rollup/remote.c. */
	guc_set("constraint_exclusion", "on");
	foreach (cell, sources->plan->measures)
	{
		const Measure *measure = ((StoredMeasure *) lfirst(cell))->measure;

		check_scope(sources, measure->facts, fact_expressions(measure), measure->fact_filter);
	}
	guc_scope_end(settings);
}

List *
foreign_sources_with_rows(const ForeignSources *sources)
{
	List *names = list_copy(sources->with_rows);
	ListCell *cell;

	/* A refresh of one measure knows nothing new about the others' sources. */
	if (!sources->plan->has_all_measures)
		foreach (cell, sources->plan->last_findings->foreign_tables)
			if (find_string(sources->asked, lfirst(cell)) < 0)
				names = lappend(names, lfirst(cell));
	return names;
}
