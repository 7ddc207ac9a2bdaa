/* Finds the references of a target table. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/table_references.h"
#include "registry/source_table.h"

bool
is_in_schema(Oid table, const char *schema)
{
	return get_rel_namespace(table) == get_namespace_oid(schema, true);
}

static Oid
namesake_in(const char *schema, Oid table)
{
	Oid namesake = get_relname_relid(get_rel_name(table), get_namespace_oid(schema, true));

	return relkind_is_table_or_view(get_rel_relkind(namesake)) ? namesake : InvalidOid;
}

Oid
source_of_table(const PipelinePlan *plan, Oid target)
{
	ListCell *cell;

	foreach (cell, plan->executables)
		if (((Executable *) lfirst(cell))->target == target && !is_delete(lfirst(cell)))
			return ((Executable *) lfirst(cell))->source;
	return namesake_in(plan->pipeline->source_schema, target);
}

/* Returns InvalidOid for a table that has no counterpart, as one that both sides use has not. */
static Oid
target_of_table(const PipelinePlan *plan, Oid source)
{
	ListCell *cell;

	foreach (cell, plan->executables)
		if (((Executable *) lfirst(cell))->source == source)
			return ((Executable *) lfirst(cell))->target;
	if (!is_in_schema(source, plan->pipeline->source_schema))
		return InvalidOid;
	return namesake_in(plan->pipeline->target_schema, source);
}

static bool
has_writable_columns(Oid table, const List *names)
{
	ListCell *cell;

	foreach (cell, names)
	{
		const RelationColumn *column = read_column(table, lfirst(cell));

		if (column == NULL || column->is_generated)
			return false;
	}
	return true;
}

static bool
has_reference_on(const List *references, const List *columns)
{
	ListCell *cell;

	foreach (cell, references)
		if (strings_equal(((Reference *) lfirst(cell))->key->columns, columns))
			return true;
	return false;
}

/* Nothing in the target checks such a reference, so it can wait as a deferrable one can. */
static Reference *
unenforced_reference(const char *name, List *columns, Oid parent, List *parent_columns)
{
	Reference *reference = palloc0(sizeof(Reference));
	ForeignKey *key = palloc(sizeof(ForeignKey));

	*key = (ForeignKey){.name = name,
						.parent = parent,
						.columns = columns,
						.parent_columns = parent_columns,
						.deferrable = true};
	reference->key = key;
	return reference;
}

/* A foreign key that the target has gained since takes the place of the declaration. */
static List *
declared_references(const PipelinePlan *plan, Oid target, const List *constraints)
{
	const char *name = quote_relation(target);
	List *references = NIL;
	ListCell *cell;

	foreach (cell, plan->declared)
	{
		const ReferenceRequest *request = lfirst(cell);
		Reference *reference;
		Oid parent;

		if (strcmp(request->child_table, name) != 0 ||
			has_reference_on(constraints, request->fields))
			continue;
		parent = source_table_find(plan->pipeline->object, request->parent_table,
								   "call hierroll.remove_reference");
		if (!has_writable_columns(target, request->fields) ||
			!has_writable_columns(parent, request->parent_key))
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
					errmsg("the reference from %s (%s) to %s (%s) has lost a column", name,
						   quote_columns(request->fields), request->parent_table,
						   quote_columns(request->parent_key)),
					errhint("Restore the column, or call hierroll.remove_reference."));
		reference =
			unenforced_reference("add_reference", request->fields, parent, request->parent_key);
		reference->condition = request->condition;
		references = lappend(references, reference);
	}
	return references;
}

/* Each source column goes to the field that the user mapped it to, or else to its namesake. */
static List *
receiving_columns(const List *source_columns, const List *mappings)
{
	List *columns = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, source_columns)
	{
		const char *name = lfirst(cell);

		foreach (inner, mappings)
		{
			const MappingRequest *mapping = lfirst(inner);

			if (mapping->source_expression != NULL &&
				(strcmp(mapping->source_expression, lfirst(cell)) == 0 ||
				 strcmp(mapping->source_expression, quote_identifier(lfirst(cell))) == 0))
				name = mapping->target_field;
		}
		columns = lappend(columns, unconstify(char *, name));
	}
	return columns;
}

/* Returns NULL if the target lacks the columns or the parent. */
static Reference *
reference_like(const PipelinePlan *plan, const ForeignKey *in_source, Oid target, List *columns)
{
	Oid parent = target_of_table(plan, in_source->parent);
	List *parent_columns = in_source->parent_columns;

	if (!OidIsValid(parent) || !has_writable_columns(target, columns))
		return NULL;
	if (!has_writable_columns(parent, parent_columns))
		parent_columns = primary_key_columns(read_unique_keys(parent));
	if (list_length(parent_columns) != list_length(columns))
		return NULL;
	return unenforced_reference(in_source->name, columns, parent, parent_columns);
}

static List *
find_references(const PipelinePlan *plan, Oid target, Oid source, const List *mappings)
{
	List *references = NIL;
	ListCell *cell;

	foreach (cell, read_foreign_keys(target))
	{
		Reference *reference = palloc(sizeof(Reference));

		*reference = (Reference){.key = lfirst(cell), .is_constraint = true};
		references = lappend(references, reference);
	}
	references = list_concat(references, declared_references(plan, target, references));
	if (!OidIsValid(source))
		return references;
	foreach (cell, read_foreign_keys(source))
	{
		const ForeignKey *key = lfirst(cell);
		List *columns = receiving_columns(key->columns, mappings);
		Reference *reference = has_reference_on(references, columns)
								   ? NULL
								   : reference_like(plan, key, target, columns);

		if (reference != NULL)
			references = lappend(references, reference);
	}
	return references;
}

List *
table_references(const PipelinePlan *plan, Oid target)
{
	return find_references(plan, target, source_of_table(plan, target), NIL);
}

List *
executable_references(const Executable *executable)
{
	return find_references(executable->plan, executable->target, executable->source,
						   executable->mappings);
}

List *
tables_above(const PipelinePlan *plan, Oid target, const List *last)
{
	List *tables = list_make1_oid(target);
	ListCell *cell;

	for (int i = 0; i < list_length(tables); i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (list_member_oid(last, list_nth_oid(tables, i)))
			continue;
		foreach (cell, table_references(plan, list_nth_oid(tables, i)))
			tables = list_append_unique_oid(tables, ((Reference *) lfirst(cell))->key->parent);
	}
	return tables;
}
