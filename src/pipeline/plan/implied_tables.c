/*
 * Adds an executable for each table of the target schema that lies below an object with
 * with_children, or above one with with_parents, unless the user has added that table.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pipeline/plan/implied_key.h"
#include "pipeline/plan/implied_tables.h"
#include "pipeline/plan/table_references.h"
#include "registry/catalog.h"

/* A table of the target schema, and those that its references lead to. */
typedef struct SchemaTable
{
	Oid relid;
	List *parents;
} SchemaTable;

static const Executable *
executable_on(const PipelinePlan *plan, Oid table)
{
	ListCell *cell;

	foreach (cell, plan->executables)
		if (((Executable *) lfirst(cell))->target == table && !is_delete(lfirst(cell)))
			return lfirst(cell);
	return NULL;
}

/* A table that only the target has, or a view, is passed over. */
static bool
can_be_copied(const PipelinePlan *plan, Oid table)
{
	char relkind = get_rel_relkind(table);

	return (relkind == RELKIND_RELATION || relkind == RELKIND_PARTITIONED_TABLE) &&
		   is_in_schema(table, plan->pipeline->target_schema) &&
		   OidIsValid(source_of_table(plan, table));
}

/* Returns the request of the new executable, or NULL if the table has one already. */
static ObjectRequest *
add_table(PipelinePlan *plan, Oid table, bool referenced_only)
{
	const char *name = get_rel_name(table);
	ObjectRequest *request;
	ListCell *cell;

	if (executable_on(plan, table) != NULL)
		return NULL;
	foreach (cell, plan->executables)
		if (strcmp(((Executable *) lfirst(cell))->name, name) == 0)
			name = quote_relation(table);
	request = palloc(sizeof(ObjectRequest));
	*request = (ObjectRequest){.name = name,
							   .target_table = quote_relation(table),
							   .source_table = quote_relation(source_of_table(plan, table)),
							   .action = WRITE_UPSERT,
							   .referenced_only = referenced_only};
	add_executable(plan, request)->is_implied = true;
	return request;
}

/* Partitions are left out, since their rows are those of their table. */
static List *
read_schema_tables(const PipelinePlan *plan)
{
	List *tables = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell,
			 catalog_query("SELECT oid FROM pg_class WHERE relnamespace = $1::oid "
						   "AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY relname",
						   psprintf("%u", get_namespace_oid(plan->pipeline->target_schema, true))))
	{
		SchemaTable *table = palloc0(sizeof(SchemaTable));

		CHECK_FOR_INTERRUPTS();
		table->relid = atooid(((char **) lfirst(cell))[0]);
		if (!can_be_copied(plan, table->relid))
			continue;
		foreach (inner, table_references(plan, table->relid))
			table->parents =
				lappend_oid(table->parents, ((Reference *) lfirst(inner))->key->parent);
		tables = lappend(tables, table);
	}
	return tables;
}

/*
 * Returns the requests that it made. It does not go below a table that the user added as
 * referenced_only, since that is there only to be pointed at.
 */
static List *
add_children(PipelinePlan *plan, const Executable *top, const List *schema_tables, List **below)
{
	List *requests = NIL;
	ListCell *cell;

	*below = list_make1_oid(top->target);
	for (int i = 0; i < list_length(*below); i++)
	{
		CHECK_FOR_INTERRUPTS();
		foreach (cell, schema_tables)
		{
			const SchemaTable *table = lfirst(cell);
			const Executable *added;
			ObjectRequest *request;

			if (!list_member_oid(table->parents, list_nth_oid(*below, i)))
				continue;
			added = executable_on(plan, table->relid);
			if (added != NULL && added->referenced_only)
				continue;
			*below = list_append_unique_oid(*below, table->relid);
			request = add_table(plan, table->relid, false);
			if (request == NULL)
				continue;
			request->with_parents = top->request->with_parents;
			requests = lappend(requests, request);
		}
	}
	return requests;
}

/* Returns the requests that it made. */
static List *
add_parents(PipelinePlan *plan, List *tables)
{
	List *requests = NIL;
	ListCell *cell;

	for (int i = 0; i < list_length(tables); i++)
	{
		CHECK_FOR_INTERRUPTS();
		foreach (cell, table_references(plan, list_nth_oid(tables, i)))
		{
			Oid parent = ((Reference *) lfirst(cell))->key->parent;
			ObjectRequest *request;

			if (!can_be_copied(plan, parent))
				continue;
			tables = list_append_unique_oid(tables, parent);
			request = add_table(plan, parent, true);
			if (request != NULL)
				requests = lappend(requests, request);
		}
	}
	return requests;
}

void
add_implied_executables(PipelinePlan *plan, bool keeps_build)
{
	int added = list_length(plan->executables);
	List *schema_tables = NIL;
	List *need_parents = NIL;
	List *requests = NIL;
	ListCell *cell;

	for (int i = 0; i < added; i++)
	{
		const Executable *executable = list_nth(plan->executables, i);
		List *below = list_make1_oid(executable->target);

		if (executable->request->with_children)
		{
			if (schema_tables == NIL)
				schema_tables = read_schema_tables(plan);
			requests = list_concat(requests, add_children(plan, executable, schema_tables, &below));
		}
		if (executable->request->with_parents)
			need_parents = list_concat_unique_oid(need_parents, below);
	}
	requests = list_concat(requests, add_parents(plan, need_parents));
	foreach (cell, requests)
		((ObjectRequest *) lfirst(cell))->matching_field =
			implied_matching_field(list_nth(plan->executables, added + foreach_current_index(cell)),
								   lfirst(cell), keeps_build);
}
