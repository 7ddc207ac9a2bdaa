/* Writes the SQL that follows a source row's references. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/field.h"
#include "pipeline/rows/lookup.h"

static SqlExpr *
origin(const Reference *reference, int part)
{
	return ((Field *) list_nth(reference->fields, part))->origin;
}

static char *
origin_list(const RowQuery *query, const Reference *reference)
{
	List *parts = NIL;

	for (int part = 0; part < list_length(reference->fields); part++)
		parts = lappend(parts, source_value(query, origin(reference, part)));
	return join_strings(parts, ", ");
}

char *
reference_is_set(const RowQuery *query, const Reference *reference)
{
	return psprintf("(pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0)",
					origin_list(query, reference));
}

char *
reference_text(const RowQuery *query, const Reference *reference)
{
	return psprintf("pg_catalog.concat_ws(', ', %s)", origin_list(query, reference));
}

/*
 * An origin is compared with its parent in the parent's type, as for a foreign key. The child's
 * type is used if its numbers are wider, and text if the child cannot be cast to the parent.
 */
static Oid
comparison_type(const Reference *reference, int part)
{
	Oid child = getBaseType(origin(reference, part)->type);
	Oid parent = getBaseType(((SqlExpr *) list_nth(reference->parent_values, part))->type);

	if (TypeCategory(parent) == TYPCATEGORY_NUMERIC &&
		can_coerce_type(1, &parent, &child, COERCION_IMPLICIT))
		return child;
	return can_coerce_type(1, &child, &parent, COERCION_ASSIGNMENT) ? parent : TEXTOID;
}

static char *
comparable(const Reference *reference, int part, const char *value)
{
	Oid type = comparison_type(reference, part);
	Oid collation = ((SqlExpr *) list_nth(reference->parent_values, part))->collation;

	return quote_cast(value, type, -1, OidIsValid(collation) ? collation : get_typcollation(type));
}

static List *
parent_values(const RowQuery *parent, const Reference *reference)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, reference->parent_values)
		values = lappend(values, comparable(reference, foreach_current_index(cell),
											source_value(parent, lfirst(cell))));
	return values;
}

static char *
origins_equal(const RowQuery *child, const Reference *reference, const List *values)
{
	List *tests = NIL;

	Assert(list_length(values) == list_length(reference->fields));
	for (int part = 0; part < list_length(values); part++)
		tests = lappend(tests,
						quote_equality(comparable(reference, part,
												  source_value(child, origin(reference, part))),
									   list_nth(values, part), comparison_type(reference, part)));
	return join_strings(tests, " AND ");
}

char *
names_parent(const RowQuery *child, const Reference *reference, const RowQuery *parent)
{
	return origins_equal(child, reference, parent_values(parent, reference));
}

/*
 * This adds a join. EXISTS under an OR would scan the parents for each row once they outgrow
 * memory.
 */
char *
parent_is_taken(RowQuery *query, const Reference *reference, const List *parents, bool allowed)
{
	const char *alias = new_alias(query->rows, "taken");
	List *selects = NIL;
	List *names = NIL;
	List *values = NIL;
	ListCell *cell;

	foreach (cell, parents)
	{
		const ExecutableRows *rows = rows_of(query->rows->pipeline_rows, lfirst(cell));
		const RowQuery *parent = row_query(rows, rows->taken);

		selects =
			lappend(selects, psprintf("SELECT DISTINCT %s FROM %s%s",
									  join_strings(parent_values(parent, reference), ", "),
									  nested_from(query, parent), allowed ? " WHERE allowed" : ""));
	}
	for (int part = 1; part <= list_length(reference->fields); part++)
	{
		names = lappend(names, psprintf("k%d", part));
		values = lappend(values, psprintf("%s.k%d", alias, part));
	}
	appendStringInfo(&query->from, "\nLEFT JOIN (%s) AS %s (%s) ON %s",
					 join_strings(selects, " UNION "), alias, join_strings(names, ", "),
					 origins_equal(query, reference, values));
	return psprintf("(%s.k1 IS DISTINCT FROM NULL)", alias);
}

/* Returns the part of the reference that holds this part of the parent's key, or -1. */
static int
part_holding(const Reference *reference, const Field *key)
{
	ListCell *cell;

	foreach (cell, reference->parent_values)
	{
		int part = foreach_current_index(cell);
		Oid type = getBaseType(key->value->type);
		Oid held = getBaseType(origin(reference, part)->type);

		/* A citext reference may spell its parent in a way that a text target would not find. */
		if (key->reference == NULL && same_value(key->value, lfirst(cell)) &&
			((is_integer_type(type) && is_integer_type(held)) ||
			 (type == held &&
			  (type == getBaseType(key->type) || type == TEXTOID || type == VARCHAROID))))
			return part;
	}
	return -1;
}

bool
holds_parent_key(const Reference *reference)
{
	ListCell *cell;

	foreach (cell, reference->parent->key)
		if (((Field *) lfirst(cell))->value == NULL || part_holding(reference, lfirst(cell)) < 0)
			return false;
	return list_length(reference->parent->key) == list_length(reference->fields);
}

WriteTarget *
describe_key(const Executable *executable)
{
	List *key = field_names(executable->key);

	return describe_write_target(
		&(Writeback){.target = executable->target, .columns = key, .key = key});
}

/* A parent's key may hold references of its own, so lookups nest, but never round a loop. */
static RowQuery *
parent_query(const RowQuery *child, const Reference *reference)
{
	const ExecutableRows *rows = rows_of(child->rows->pipeline_rows, reference->parent);
	RowQuery *parent = row_query(rows, rows->lookup_rows);

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	parent->depth = child->depth + 1;
	if (parent->depth > list_length(reference->parent->plan->executables))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("the matching field of \"%s\" depends on itself", reference->parent->name),
				errhint("Match on columns that are not part of a loop of references."));
	return parent;
}

/*
 * Joins the target row that the reference leads to, once for each query, and returns its alias. The
 * way goes from the source's id to the parent's source row, to that row's key, and to the target
 * row with that key.
 */
static const char *
join_parent(RowQuery *query, const Reference *reference)
{
	const WriteTarget *target;
	RowQuery *parent;
	char *alias;
	List *tests = NIL;
	ListCell *cell;
	ListCell *other;

	Assert(reference->is_mapped);
	forboth (cell, query->joined, other, query->joined_aliases)
		if (lfirst(cell) == reference)
			return lfirst(other);

	target = describe_key(reference->parent);
	parent = holds_parent_key(reference) ? NULL : parent_query(query, reference);
	alias = new_alias(query->rows, "target");
	forboth (cell, reference->parent->key, other, target->key)
	{
		const Field *key = lfirst(cell);
		char *value =
			parent ? target_value(parent, key, false)
				   : castable_value(
						 key, key->value->type,
						 source_value(query, origin(reference, part_holding(reference, key))));

		tests = lappend(tests,
						column_equals(alias, lfirst(other), as_column_value(lfirst(other), value)));
	}
	if (parent == NULL)
		appendStringInfo(&query->from, "\nLEFT JOIN %s AS %s ON %s", target->quoted, alias,
						 join_strings(tests, " AND "));
	else
		appendStringInfo(&query->from, "\nLEFT JOIN (%s\nJOIN %s AS %s ON %s) ON %s",
						 nested_from(query, parent), target->quoted, alias,
						 join_strings(tests, " AND "), names_parent(query, reference, parent));
	query->joined = lappend(query->joined, unconstify(Reference *, reference));
	query->joined_aliases = lappend(query->joined_aliases, alias);
	return alias;
}

static char *
parent_column(RowQuery *query, const Reference *reference, int part)
{
	return psprintf("%s.%s", join_parent(query, reference),
					quote_identifier(list_nth(reference->key->parent_columns, part)));
}

char *
parent_is_in_target(RowQuery *query, const Reference *reference)
{
	return psprintf("(%s IS DISTINCT FROM NULL)", parent_column(query, reference, 0));
}

/*
 * Returns a value for a NOT NULL column to hold, under a deferred constraint, until its parent is
 * there. It differs from row to row, since the column may be unique.
 */
static char *
stand_in(const RowQuery *query, const Field *field)
{
	if (!field->is_copied && getBaseType(field->type) == INT2OID)
		return psprintf("(-1 OPERATOR(pg_catalog.-) pg_catalog.mod(%s.number, %d))", query->alias,
						PG_INT16_MAX);
	if (!field->is_copied && TypeCategory(field->type) == TYPCATEGORY_NUMERIC)
		return psprintf("(-1 OPERATOR(pg_catalog.-) %s.number)", query->alias);
	if (!field->is_copied && getBaseType(field->type) == UUIDOID)
		return "pg_catalog.gen_random_uuid()";
	return source_value(query, field->value);
}

static char *
as_text(const char *value)
{
	return psprintf("(CAST(%s AS pg_catalog.text) COLLATE pg_catalog.\"C\")", value);
}

char *
target_value(RowQuery *query, const Field *field, bool provisional)
{
	const Reference *reference = field->reference;
	char *value;

	if (reference == NULL)
		return castable_value(field, field->value->type, source_value(query, field->value));

	/* The branches of a choice need one type, and text is a form that every value has. */
	value = parent_column(query, reference, find_string(reference->key->columns, field->name));
	if (provisional && reference->is_postponed && !reference->may_be_null)
		return psprintf("CASE WHEN %s THEN COALESCE(%s, %s) END",
						reference_is_set(query, reference), as_text(value),
						as_text(stand_in(query, field)));

	/* A reference with another part NULL names no parent, but this part still has its value. */
	if (field->is_copied && list_length(reference->fields) > 1)
		return psprintf("CASE WHEN %s THEN %s ELSE %s END", reference_is_set(query, reference),
						as_text(value), as_text(source_value(query, field->value)));
	return value;
}
