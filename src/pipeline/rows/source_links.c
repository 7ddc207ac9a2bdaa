/* Writes the SQL that follows a reference within the source. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/source_links.h"

static SqlExpr *
origin(const Reference *reference, int part)
{
	return list_nth(reference->origins, part);
}

char *
reference_is_set(const RowQuery *query, const Reference *reference)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, reference->origins)
		parts = lappend(parts, source_value(query, lfirst(cell)));
	return psprintf("(pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0)",
					join_strings(parts, ", "));
}

char *
reference_text(const RowQuery *query, const Reference *reference)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, reference->fields)
		parts = lappend(parts, source_value(query, ((Field *) lfirst(cell))->origin));
	return psprintf("pg_catalog.concat_ws(', ', %s)", join_strings(parts, ", "));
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

static Oid
comparison_collation(const Reference *reference, int part)
{
	Oid collation = ((SqlExpr *) list_nth(reference->parent_values, part))->collation;

	return OidIsValid(collation) ? collation : get_typcollation(comparison_type(reference, part));
}

static List *
comparable(const RowQuery *query, const Reference *reference, const List *values)
{
	List *parts = NIL;

	for (int part = 0; part < list_length(values); part++)
		parts = lappend(parts, quote_cast(source_value(query, list_nth(values, part)),
										  comparison_type(reference, part), -1,
										  comparison_collation(reference, part)));
	return parts;
}

List *
comparable_origins(const RowQuery *child, const Reference *reference)
{
	return comparable(child, reference, reference->origins);
}

List *
comparable_parent_values(const RowQuery *parent, const Reference *reference)
{
	return comparable(parent, reference, reference->parent_values);
}

TupleDesc
comparable_columns(const Reference *reference)
{
	TupleDesc columns = CreateTemplateTupleDesc(list_length(reference->fields));

	for (int part = 0; part < columns->natts; part++)
	{
		TupleDescInitEntry(columns, part + 1, psprintf("k%d", part + 1),
						   comparison_type(reference, part), -1, 0);
		TupleDescInitEntryCollation(columns, part + 1, comparison_collation(reference, part));
	}
	return columns;
}

List *
comparable_names(const char *alias, const Reference *reference)
{
	List *names = NIL;

	for (int part = 1; part <= list_length(reference->fields); part++)
		names = lappend(names, alias ? psprintf("%s.k%d", alias, part) : psprintf("k%d", part));
	return names;
}

char *
sides_equal(const Reference *reference, const List *one, const List *other)
{
	List *tests = NIL;

	Assert(list_length(one) == list_length(other));
	for (int part = 0; part < list_length(one); part++)
		tests = lappend(tests, quote_equality(list_nth(one, part), list_nth(other, part),
											  comparison_type(reference, part)));
	return join_strings(tests, " AND ");
}

char *
names_parent(const RowQuery *child, const Reference *reference, const RowQuery *parent)
{
	return sides_equal(reference, comparable_origins(child, reference),
					   comparable_parent_values(parent, reference));
}

/* This adds a join, since EXISTS under an OR would scan many parents anew for each row. */
char *
parent_is_taken(RowQuery *query, const Reference *reference, const List *parents)
{
	const char *alias = new_alias(query->rows, "taken");
	List *selects = NIL;
	ListCell *cell;

	foreach (cell, parents)
	{
		const ExecutableRows *rows = rows_of(query->rows->pipeline_rows, lfirst(cell));
		const RowQuery *parent = row_query(rows, rows->taken);

		selects = lappend(selects,
						  psprintf("SELECT DISTINCT %s FROM %s",
								   join_strings(comparable_parent_values(parent, reference), ", "),
								   nested_from(query, parent)));
	}
	appendStringInfo(&query->from, "\nLEFT JOIN (%s) AS %s (%s) ON %s",
					 join_strings(selects, " UNION "), alias,
					 join_strings(comparable_names(NULL, reference), ", "),
					 sides_equal(reference, comparable_origins(query, reference),
								 comparable_names(alias, reference)));
	return psprintf("(%s.k1 IS DISTINCT FROM NULL)", alias);
}
