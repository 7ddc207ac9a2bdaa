/* Follows each source and target as binding would, but notes what is missing and goes on. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "definition/bind/guess.h"
#include "definition/bind/layout.h"
#include "definition/bind/needs.h"
#include "pg/quote.h"
#include "pg/strings.h"

typedef struct Needs
{
	List *found; /* of Need */
	Traces *traces;
} Needs;

static Need *
need_field(Needs *needs, const char *role, FoundTable table, const char *field,
		   const FoundColumn *column, ValueType type)
{
	Need *need = palloc(sizeof(Need));

	if (type == VALUE_UNKNOWN && column != NULL)
		type = operand_from_column("NULL", column->type).type;
	*need = (Need){role, table, field, column, type};
	needs->found = lappend(needs->found, need);
	return need;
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
need_traced(Needs *needs, const Trace *trace, ValueType type)
{
	FoundTable table = trace->table->found;
	Need *need;

	for (const char *path = trace->name; path < trace->field; path = strchr(path, '.') + 1)
		table = need_reference(needs, "read", table, pnstrdup(path, strcspn(path, ".")), NULL);
	if (type == VALUE_UNKNOWN && trace->column == NULL)
		type = likely_type(trace);
	else if (type == VALUE_UNKNOWN && trace->column->is_text)
		type = type_of_text(trace);
	need = need_field(needs, "read", table, trace->field, trace->column, type);
	need->is_dataset = trace->table->step->source.is_dataset;
	need->is_made_by_run = table_is_to_come(trace->table);
}

static void
need_whole_dataset(Needs *needs, const TracedTable *table)
{
	Need *whole = need_field(needs, "read", table->found, NULL, NULL, VALUE_UNKNOWN);
	ListCell *cell;

	whole->is_dataset = true;
	whole->is_made_by_run = table_is_to_come(table);
	foreach (cell, table->fields)
		if (((Trace *) lfirst(cell))->is_required)
			need_traced(needs, lfirst(cell), VALUE_UNKNOWN);
}

static void
need_source(Needs *needs, const Step *step)
{
	TracedTable *table = traced_table(needs->traces, step);
	FormulaUses uses = {0};
	ListCell *cell;

	/* The search notes the keys of a mapping that this would go by. */
	live_row_conditions(table->found, "t", !step->source.is_dataset && !step->source.is_file);
	if (step->source.fields == NIL)
		need_whole_dataset(needs, table);
	foreach (cell, step->source.fields)
	{
		const SourceField *field = lfirst(cell);
		const Trace *trace = trace_of_table(needs->traces, table, field->name);

		if (trace->is_required || trace->column != NULL)
			need_traced(needs, trace, field->declared.type);
	}
	step_collect_uses(step, &uses);
	foreach (cell, uses.fields)
		need_traced(needs, trace_of_table(needs->traces, table, lfirst(cell)), VALUE_UNKNOWN);
}

static ValueType
written_type(Needs *needs, const Step *step, const Select *rows, int index)
{
	const WriteField *field = list_nth(step->write.fields, index);
	const Trace *trace;

	if (rows != NULL)
		return ((Column *) list_nth(rows->columns, index))->value.type;
	trace = trace_find(needs->traces, step, field->target);
	return trace != NULL ? likely_type(trace) : VALUE_UNKNOWN;
}

/* `rows` is NULL if the types cannot be known without tables. */
static void
need_target(Needs *needs, const TableSearch *targets, const Step *step, const Select *rows)
{
	FoundTable table = table_of_target(targets, step);
	const char *copied = dataset_named_as_replaced(targets->graph, step);
	ListCell *cell;

	foreach (cell, step->write.fields)
	{
		const WriteField *field = lfirst(cell);
		FoundTable holder = table;

		if (step->write.action == WRITE_DELETE && !write_field_is_key(&step->write, field))
			continue;
		if (field->relationship != NULL)
			holder =
				need_reference(needs, "write", table, field->relationship, field->parent_object);
		need_field(needs, field->relationship ? "read" : "write", holder, field->target,
				   table_find_column(holder, field->target),
				   written_type(needs, step, rows, foreach_current_index(cell)))
			->copied_dataset = field->relationship ? NULL : copied;
	}
}

static void
need_own_dataset(Needs *needs, const TableSearch *targets, const Step *step)
{
	const RangeVar *name = dataset_table_name(targets, step);
	Oid relid = get_relname_relid(name->relname, get_namespace_oid(name->schemaname, true));
	Need *need = need_field(needs, "write", (FoundTable){NULL, step->dataset.name, relid}, NULL,
							NULL, VALUE_UNKNOWN);

	need->is_dataset = need->is_made_by_run = true;
}

List *
definition_needs(const Definition *definition)
{
	const Binding *binding =
		definition_bind(definition, BIND_TO_CHECK, NULL, definition->graph->writes);
	Needs needs = {NIL, trace_fields(&definition->sources, &definition->targets,
									 definition->options.types, NULL)};
	ListCell *cell;

	foreach (cell, definition->graph->steps)
	{
		const Step *step = lfirst(cell);

		if (step->kind == STEP_SOURCE && step->source.object != NULL)
			need_source(&needs, step);
		else if (step->kind == STEP_WRITE)
			need_target(&needs, &definition->targets, step, binding->outputs[step->number]);
		else if (step->kind == STEP_DATASET && step->dataset.name != NULL)
			need_own_dataset(&needs, &definition->targets, step);
	}
	return needs.found;
}

bool
need_is_missing(const Need *need)
{
	return !need->is_made_by_run &&
		   (need->field != NULL ? need->column == NULL : !OidIsValid(need->table.relid));
}

/* "Account" for a missing table, whatever its fields, and "Account.Name" for a missing column. */
static List *
missing_names(const List *needs, bool tables)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, needs)
	{
		const Need *need = lfirst(cell);
		char *name;

		CHECK_FOR_INTERRUPTS();
		if (!need_is_missing(need) || OidIsValid(need->table.relid) == tables)
			continue;
		name = tables ? pstrdup(need->table.object)
					  : psprintf("%s.%s", need->table.object, need->field);
		names = append_unique_string(names, name);
	}
	sort_strings(names);
	return names;
}

void
refuse_missing_needs(const Binding *binding, const bool *wanted, bool with_targets)
{
	const StoredObject *object = binding->definition->object;
	Needs needs = {NIL, binding->traces};
	List *tables, *columns;
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, binding->graph->steps)
	{
		const Step *step = lfirst(cell);

		if (wanted[step->number] && step->kind == STEP_SOURCE)
			need_source(&needs, step);
		else if (with_targets && step->kind == STEP_WRITE)
			need_target(&needs, binding->targets, step, NULL);
	}
	tables = missing_names(needs.found, true);
	columns = missing_names(needs.found, false);
	if (list_length(tables) + list_length(columns) < 2)
		return;
	if (tables != NIL)
		parts = lappend(parts, psprintf("no table for %s", join_strings(tables, ", ")));
	if (columns != NIL)
		parts = lappend(parts, psprintf("no column for %s", join_strings(columns, ", ")));
	ereport(ERROR, errcode(tables != NIL ? ERRCODE_UNDEFINED_TABLE : ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s", join_strings(parts, ", and ")),
			errdetail("Schemas searched: %s.", join_strings(binding->sources->schemas, ", ")),
			errhint("hierroll.definition_ddl(%s) gives the statements that add them. If they have "
					"other names, import the definition again with a \"mapping\".",
					quote_literal_cstr(object->name)));
}
