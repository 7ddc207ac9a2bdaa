/* Follows each source and target as binding would, but notes what is missing and goes on. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/lsyscache.h"

#include "definition/bind/guess.h"
#include "definition/bind/needs.h"

typedef struct Needs
{
	List *found; /* of Need */
	const Guesses *guesses;
} Needs;

static void
need_field(Needs *needs, const char *role, FoundTable table, const char *field,
		   const FoundColumn *column, ValueType type)
{
	Need *need = palloc(sizeof(Need));

	if (type == VALUE_UNKNOWN && column != NULL)
		type = operand_from_column("NULL", column->type).type;
	*need = (Need){role, table, field, column, type};
	needs->found = lappend(needs->found, need);
}

static FoundTable
need_reference(Needs *needs, const char *role, FoundTable table, const char *relationship,
			   const char *object)
{
	Relationship reference = table_follow(table, relationship, object);

	need_field(needs, role, table, reference.field, reference.column, VALUE_TEXT);
	need_field(needs, "read", reference.parent, "Id", reference.key, VALUE_TEXT);
	return reference.parent;
}

static void
need_path(Needs *needs, FoundTable table, const char *path, ValueType type, ValueType guess)
{
	const FoundColumn *column;
	const char *dot;

	while ((column = table_find_column(table, path)) == NULL && (dot = strchr(path, '.')) != NULL)
	{
		table = need_reference(needs, "read", table, pnstrdup(path, dot - path), NULL);
		path = dot + 1;
	}
	need_field(needs, "read", table, path, column,
			   type == VALUE_UNKNOWN && column == NULL ? guess : type);
}

static void
need_source(Needs *needs, const Definition *definition, const Step *step)
{
	FoundTable table = table_of_source(&definition->sources, &definition->targets, step);
	FormulaUses uses = {0};
	ListCell *cell;

	if (step->source.fields == NIL)
		need_field(needs, "read", table, NULL, NULL, VALUE_UNKNOWN);
	foreach (cell, step->source.fields)
	{
		const SourceField *field = lfirst(cell);

		need_path(needs, table, field->name, field->declared.type,
				  guessed_type(needs->guesses, step, field->alias));
	}
	step_collect_uses(step, &uses);
	foreach (cell, uses.fields)
		need_path(needs, table, lfirst(cell), VALUE_UNKNOWN,
				  guessed_type(needs->guesses, step, lfirst(cell)));
}

/* `rows` is NULL if the types cannot be known without tables. */
static void
need_target(Needs *needs, const TableSearch *targets, const Step *step, const Select *rows)
{
	FoundTable table = table_find(targets, step->write.object);
	ListCell *cell;

	foreach (cell, step->write.fields)
	{
		const WriteField *field = lfirst(cell);
		const Column *value = rows ? list_nth(rows->columns, foreach_current_index(cell)) : NULL;
		FoundTable holder =
			field->relationship
				? need_reference(needs, "write", table, field->relationship, field->parent_object)
				: table;

		need_field(needs, field->relationship ? "read" : "write", holder, field->target,
				   table_find_column(holder, field->target),
				   value ? value->value.type : VALUE_UNKNOWN);
	}
}

List *
definition_needs(const Definition *definition)
{
	const Binding *binding =
		definition_bind(definition, BIND_TO_CHECK, NULL, definition->graph->writes);
	Needs needs = {NIL, guess_types(definition->graph)};
	ListCell *cell;

	foreach (cell, definition->graph->steps)
	{
		const Step *step = lfirst(cell);

		if (step->kind == STEP_SOURCE && step->source.object != NULL)
			need_source(&needs, definition, step);
		else if (step->kind == STEP_WRITE)
			need_target(&needs, &definition->targets, step, binding->outputs[step->number]);
		else if (step->kind == STEP_DATASET && step->dataset.name != NULL)
		{
			const RangeVar *name = dataset_table_name(&definition->targets, step);
			Oid relid = get_relname_relid(name->relname, get_namespace_oid(name->schemaname, true));

			need_field(&needs, "write", (FoundTable){NULL, step->dataset.name, relid}, NULL, NULL,
					   VALUE_UNKNOWN);
		}
	}
	return needs.found;
}
