/*
 * Chooses the values that are kept of each source row. The source is read once, so they must serve
 * the executable's own writes, and its children's cascades and lookups too.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "pipeline/rows/kept_values.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/standing.h"

static void
add_values(ExecutableRows *rows, const List *values, Bitmapset **numbers)
{
	ListCell *cell;

	foreach (cell, values)
		if (lfirst(cell) != NULL)
			*numbers = bms_add_member(*numbers, add_value(rows, lfirst(cell)));
}

/* A lookup finds the parent's source row by the values that name it, and then needs its key. */
static void
add_lookup_values(ExecutableRows *parent, const Reference *reference)
{
	ListCell *cell;
	ListCell *inner;

	add_values(parent, reference->parent_values, &parent->lookup_values);
	add_values(parent, parent->executable->source_id, &parent->lookup_values);
	foreach (cell, parent->executable->key)
	{
		const Field *field = lfirst(cell);

		add_values(parent, list_make1(field->value), &parent->lookup_values);
		foreach (inner, field->lookups)
			add_values(parent, ((Reference *) lfirst(inner))->origins, &parent->lookup_values);
	}
}

/* `linking` has, by position, the numbers of the values that link rows. */
static void
add_reference_values(ExecutableRows *child, const Reference *reference, Bitmapset **linking)
{
	const PipelineRows *pipeline_rows = child->pipeline_rows;
	Bitmapset **own = &linking[child->executable->position];
	ListCell *cell;

	add_values(child, reference->origins, own);
	foreach (cell, reference->fields)
		add_values(child, list_make1(((Field *) lfirst(cell))->origin), own);
	foreach (cell, pipeline_rows->plan->executables)
		if (supplies_parents(lfirst(cell), reference))
			add_values(rows_of(pipeline_rows, lfirst(cell)), reference->parent_values,
					   &linking[((Executable *) lfirst(cell))->position]);
	if (reference->is_mapped && !holds_parent_key(reference))
		add_lookup_values(rows_of(pipeline_rows, reference->parent), reference);
}

List *
columns_used(Oid table, const SqlExpr *value)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, pull_vars_of_level(expression_tree(value), 0))
	{
		const Var *column = lfirst(cell);

		if (!IsA(column, Var) || column->varattno <= 0)
			return NIL;
		names = lappend(names, get_attname(table, column->varattno, false));
	}
	return names;
}

/* An expression may fail on a row that is not taken, so its columns are kept meanwhile. */
static void
defer_expressions(ExecutableRows *rows, const Bitmapset *linking)
{
	const Executable *executable = rows->executable;
	int count = list_length(rows->values);
	ListCell *cell;

	for (int number = 1; number <= count; number++)
	{
		const SqlExpr *value = list_nth(rows->values, number - 1);

		if (bms_is_member(number, linking) || value_column_name(executable->source, value) != NULL)
			continue;
		foreach (cell, columns_used(executable->source, value))
		{
			add_value(rows, source_column(executable, lfirst(cell)));
			rows->deferred_values = bms_add_member(rows->deferred_values, number);
		}
	}
}

/* Rows that are brought along come in any order, but are to get their ids in that of the source. */
static void
add_place(ExecutableRows *rows)
{
	const Executable *executable = rows->executable;
	char relkind = get_rel_relkind(executable->source);
	ListCell *cell;

	if (relkind == RELKIND_VIEW || relkind == RELKIND_FOREIGN_TABLE ||
		pg_class_aclcheck(executable->source, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		return;
	rows->place = argument_list(executable->scope, "source_object", "tableoid, ctid");
	foreach (cell, rows->place)
		add_value(rows, lfirst(cell));
}

void
choose_kept_values(PipelineRows *pipeline_rows)
{
	const List *executables = pipeline_rows->plan->executables;
	Bitmapset **linking = palloc0(list_length(executables) * sizeof(Bitmapset *));
	ListCell *cell;
	ListCell *inner;

	foreach (cell, executables)
	{
		const Executable *executable = lfirst(cell);
		ExecutableRows *rows = rows_of(pipeline_rows, executable);

		foreach (inner, written_fields(executable))
			add_value(rows, ((Field *) lfirst(inner))->value);
		if (brings_rows_along(executable))
			add_place(rows);
		add_values(rows, executable->source_id, &linking[executable->position]);
		foreach (inner, executable->references)
			if (((Reference *) lfirst(inner))->parent_values != NIL)
				add_reference_values(rows, lfirst(inner), linking);
	}
	foreach (cell, executables)
		if (!takes_all_rows(lfirst(cell)))
			defer_expressions(rows_of(pipeline_rows, lfirst(cell)),
							  linking[((Executable *) lfirst(cell))->position]);
}
