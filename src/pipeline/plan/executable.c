/* Adds an executable to a plan, and answers questions about its fields and references. */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/executable.h"
#include "registry/source_table.h"

#define REPOINT "call hierroll.remove_object, and hierroll.add_object with the new one"

Executable *
add_executable(PipelinePlan *plan, const ObjectRequest *request)
{
	Executable *executable = palloc0(sizeof(Executable));

	executable->plan = plan;
	executable->request = request;
	executable->name = request->name;
	executable->position = list_length(plan->executables);
	executable->target = source_table_find(plan->pipeline->object, request->target_table, REPOINT);
	executable->source = source_table_find(plan->pipeline->object, request->source_table, REPOINT);
	executable->mappings = load_mapping_requests(plan->pipeline, request->name);
	executable->referenced_only = request->referenced_only;
	plan->executables = lappend(plan->executables, executable);
	return executable;
}

List *
cascading_references(const Executable *executable)
{
	List *references = NIL;
	ListCell *cell;

	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->cascade_parents != NIL)
			references = lappend(references, lfirst(cell));
	return references;
}

bool
passes_criteria_down(const Executable *executable)
{
	ListCell *cell;
	ListCell *inner;

	foreach (cell, executable->plan->executables)
		foreach (inner, ((Executable *) lfirst(cell))->references)
			if (list_member_ptr(((Reference *) lfirst(inner))->cascade_parents, executable))
				return true;
	return false;
}

bool
takes_all_rows(const Executable *executable)
{
	return executable->request->criteria == NULL && !executable->referenced_only &&
		   cascading_references(executable) == NIL;
}

bool
is_insert_only(const Field *field)
{
	return field->is_fixed || (field->is_primary && field->lookups == NIL && !field->set_by_user);
}

List *
written_fields(const Executable *executable)
{
	List *fields = NIL;
	List *candidates = is_delete(executable) ? executable->key : executable->fields;
	ListCell *cell;

	foreach (cell, candidates)
		if (((Field *) lfirst(cell))->value != NULL)
			fields = lappend(fields, lfirst(cell));
	return fields;
}

List *
fields_named(const Executable *executable, const List *names)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, names)
		fields = lappend(fields, field_named(executable, lfirst(cell)));
	return fields;
}

List *
field_names(const List *fields)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, fields)
		names = lappend(names, unconstify(char *, ((Field *) lfirst(cell))->name));
	return names;
}

Field *
field_named(const Executable *executable, const char *name)
{
	ListCell *cell;

	foreach (cell, executable->fields)
		if (strcmp(((Field *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

SqlExpr *
source_column(const Executable *executable, const char *name)
{
	if (find_string(executable->scope->column_names, name) < 0)
		return NULL;
	return argument_expression(executable->scope, "source_object", name);
}

const char *
value_column_name(Oid table, const SqlExpr *value)
{
	const Var *column = (Var *) expression_tree(value);

	return IsA(column, Var) && column->varattno > 0 ? get_attname(table, column->varattno, false)
													: NULL;
}

/* Two columns that are each mapped to random() get two values. */
bool
same_value(const SqlExpr *one, const SqlExpr *other)
{
	return one == other || (equal(expression_tree(one), expression_tree(other)) &&
							!contain_volatile_functions(expression_tree(one)));
}

List *
nullable_fields(const Reference *reference)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, reference->fields)
		if (!((Field *) lfirst(cell))->not_null && !((Field *) lfirst(cell))->is_key)
			fields = lappend(fields, lfirst(cell));
	return fields;
}

List *
filled_fields(const Reference *reference)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, reference->fields)
		if (list_member_ptr(((Field *) lfirst(cell))->lookups, reference))
			fields = lappend(fields, lfirst(cell));
	return fields;
}

char *
reference_name(const Reference *reference)
{
	char *columns = quote_columns(reference->key->columns);

	return list_length(reference->fields) > 1 ? psprintf("(%s)", columns) : columns;
}

bool
supplies_parents(const Executable *executable, const Reference *reference)
{
	return reference->parent_values != NIL && executable->target == reference->parent->target &&
		   executable->source == reference->parent->source;
}
