/*
 * Adds an executable for each table of the target schema that lies above an object with
 * with_parents, unless the user has added that table.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/with_parents.h"

/* Returns the one key that can identify the table's rows on both sides, as a matching field. */
static char *
sole_unique_key(Oid table)
{
	List *unique_keys = read_unique_keys(table);
	List *primary_key = primary_key_columns(unique_keys);
	List *candidates = NIL;
	ListCell *cell;

	/* Composite foreign keys often need an index on the primary key and something more. */
	foreach (cell, unique_keys)
	{
		const UniqueKey *key = lfirst(cell);
		char *columns = quote_columns(key->columns);

		if (key->is_partial || (primary_key != NIL && strings_include(key->columns, primary_key)))
			continue;
		if (find_string(candidates, columns) < 0)
			candidates = lappend(candidates, columns);
	}
	if (list_length(candidates) != 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("with_parents cannot choose a matching field for %s", quote_relation(table)),
				candidates ? errdetail("Besides the primary key, its unique keys are (%s).",
									   join_strings(candidates, "), ("))
						   : errdetail("It has no unique key besides the primary key."),
				errhint("Add that table with hierroll.add_object."));
	return linitial(candidates);
}

static void
add_parent(PipelinePlan *plan, Oid table)
{
	const char *relation_name = get_rel_name(table);
	const char *name = relation_name;
	ObjectRequest *request;
	ListCell *cell;

	foreach (cell, plan->executables)
	{
		const Executable *other = lfirst(cell);

		if (other->target == table && !is_delete(other))
			return;
		if (strcmp(other->name, name) == 0)
			name = quote_relation(table);
	}
	request = palloc(sizeof(ObjectRequest));
	*request = (ObjectRequest){
		.name = name,
		.target_table = quote_relation(table),
		.source_table = quote_qualified_identifier(plan->pipeline->source_schema, relation_name),
		.matching_field = sole_unique_key(table),
		.action = WRITE_UPSERT,
		.referenced_only = true};
	add_executable(plan, request)->is_implied = true;
}

void
add_parents(PipelinePlan *plan)
{
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, plan->executables)
		if (((Executable *) lfirst(cell))->request->with_parents)
			tables = list_append_unique_oid(tables, ((Executable *) lfirst(cell))->target);
	for (int i = 0; i < list_length(tables); i++)
	{
		foreach (cell, read_foreign_keys(list_nth_oid(tables, i)))
		{
			Oid parent = ((ForeignKey *) lfirst(cell))->parent;

			if (strcmp(get_namespace_name(get_rel_namespace(parent)),
					   plan->pipeline->target_schema) != 0)
				continue;
			add_parent(plan, parent);
			tables = list_append_unique_oid(tables, parent);
		}
	}
}
