/* Writes the SQL that follows a source row's references. */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/field.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/pair_table.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/rows/step.h"

/* An index finds about this many rows in the time that it takes to scan one page. */
#define LOOKUPS_PER_PAGE 2

static SqlExpr *
origin(const Reference *reference, int part)
{
	return list_nth(reference->origins, part);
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
		if (key->lookups == NIL && same_value(key->value, lfirst(cell)) &&
			((is_integer_type(type) && is_integer_type(held)) ||
			 (type == held &&
			  (type == getBaseType(key->type) || type == TEXTOID || type == VARCHAROID))))
			return part;
	}
	return -1;
}

/* Ids are remembered as text, so this takes types in which equal values have one spelling. */
static bool
holds_source_id(const Reference *reference)
{
	const List *id = reference->parent->source_id;
	Oid type = getBaseType(((SqlExpr *) linitial(id))->type);
	Oid held = getBaseType(origin(reference, 0)->type);

	return list_length(id) == 1 && list_length(reference->fields) == 1 &&
		   same_value(linitial(id), linitial(reference->parent_values)) &&
		   ((is_integer_type(type) && is_integer_type(held)) || (type == UUIDOID && held == type));
}

bool
holds_parent_key(const Reference *reference)
{
	ListCell *cell;

	if (is_remembered(reference->parent))
		return holds_source_id(reference);
	foreach (cell, reference->parent->key)
		if (((Field *) lfirst(cell))->value == NULL || part_holding(reference, lfirst(cell)) < 0)
			return false;
	return list_length(reference->parent->key) == list_length(reference->fields);
}

List *
describe_columns(const Executable *executable, const List *fields)
{
	return describe_write_target(&(Writeback){.target = executable->target,
											  .action = WRITE_INSERT,
											  .columns = field_names(fields)})
		->columns;
}

/* A parent's key may hold references of its own, so lookups nest, but never round a loop. */
static RowQuery *
parent_query(const RowQuery *child, const Reference *reference)
{
	const ExecutableRows *rows = rows_of(child->rows->pipeline_rows, reference->parent);
	RowQuery *parent;

	if (rows->lookup_rows == NULL)
		refuse_unread(reference->parent);
	parent = row_query(rows, rows->lookup_rows);
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	parent->depth = child->depth + 1;
	if (parent->depth > list_length(reference->parent->plan->executables))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("the matching field of \"%s\" depends on itself", reference->parent->name),
				errhint("Match on columns that are not part of a loop of references."));
	return parent;
}

static char *
columns_equal(const Executable *executable, const char *alias, const List *fields,
			  const List *values)
{
	List *tests = NIL;
	ListCell *column;
	ListCell *value;

	forboth (column, describe_columns(executable, fields), value, values)
		tests = lappend(tests, column_equals(alias, lfirst(column),
											 as_column_value(lfirst(column), lfirst(value))));
	return join_strings(tests, " AND ");
}

static List *
target_values(RowQuery *query, const List *fields)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, fields)
		values = lappend(values, target_value(query, lfirst(cell), false));
	return values;
}

char *
target_row_matches(RowQuery *query, const char *alias, const List *fields)
{
	return columns_equal(query->rows->executable, alias, fields, target_values(query, fields));
}

/* Returns the values by which the row is known: its key, or the text of its id. */
static List *
row_identity(RowQuery *query)
{
	if (is_remembered(query->rows->executable))
		return list_make1(source_id_text(query));
	return target_values(query, query->rows->executable->key);
}

/* Returns the same of a parent whose key the reference holds. */
static List *
held_identity(const RowQuery *child, const Reference *reference)
{
	List *values = NIL;
	ListCell *cell;

	if (is_remembered(reference->parent))
		return list_make1(
			psprintf("CAST(%s AS pg_catalog.text)", source_value(child, origin(reference, 0))));
	foreach (cell, reference->parent->key)
	{
		const Field *key = lfirst(cell);

		values = lappend(
			values,
			castable_value(key, key->value->type,
						   source_value(child, origin(reference, part_holding(reference, key)))));
	}
	return values;
}

static bool
index_beats_scan(const Executable *executable, int64 lookups)
{
	int64 pages = 0;
	ListCell *cell;

	if (!columns_are_unique(executable->target, field_names(identifying_fields(executable))))
		return false;
	foreach (cell, find_all_inheritors(executable->target, AccessShareLock, NULL))
	{
		Relation table = relation_open(lfirst_oid(cell), NoLock);

		if (RELKIND_HAS_STORAGE(table->rd_rel->relkind))
			pages += RelationGetNumberOfBlocks(table);
		relation_close(table, NoLock);
	}
	return lookups < pages * LOOKUPS_PER_PAGE;
}

/*
 * Adds a join, inner or left, to the target row of `rows` that has this identity. Returns its
 * alias, which has these columns.
 */
static char *
join_target_row(RowQuery *query, const char *join, const ExecutableRows *rows, List *identity,
				const List *columns)
{
	const Executable *executable = rows->executable;
	const List *fields = identifying_fields(executable);
	const char *target = quote_relation(executable->target);
	char *alias = new_alias(rows, "target");
	char *tests;

	if (is_remembered(executable))
	{
		appendStringInfo(&query->from,
						 "\n%s %s AS %s ON %s." REMEMBERED_ID " OPERATOR(pg_catalog.=) "
						 "(%s COLLATE pg_catalog.\"C\")",
						 join, use_store(query, rows->remembered->rows), alias, alias,
						 (char *) linitial(identity));
		if (strings_include(field_names(fields), columns))
			return alias;
		identity = column_values(alias, field_names(fields));
		alias = new_alias(rows, "target");
	}

	/* OFFSET keeps the planner from turning the lookups into a hash join. */
	tests = columns_equal(executable, alias, fields, identity);
	if (index_beats_scan(executable, query->row_count))
		appendStringInfo(&query->from,
						 "\n%s LATERAL (SELECT %s FROM %s AS %s WHERE %s OFFSET 0) AS %s ON true",
						 join, quote_columns_of(alias, columns), target, alias, tests, alias);
	else
		appendStringInfo(&query->from, "\n%s %s AS %s ON %s", join, target, alias, tests);
	return alias;
}

char *
own_target_value(RowQuery *query, const Field *field)
{
	if (query->own_alias == NULL)
		query->own_alias =
			join_target_row(query, "LEFT JOIN", query->rows, row_identity(query),
							field_names(identifying_fields(query->rows->executable)));
	return psprintf("%s.%s", query->own_alias, quote_identifier(field->name));
}

char *
is_own_target_row(RowQuery *query, const char *alias)
{
	const Executable *executable = query->rows->executable;
	List *id = NIL;
	ListCell *cell;

	if (!is_remembered(executable))
		return target_row_matches(query, alias, executable->key);
	foreach (cell, executable->target_id)
		id = lappend(id, own_target_value(query, lfirst(cell)));
	return columns_equal(executable, alias, executable->target_id, id);
}

/*
 * Joins the target row that the reference leads to, once for each query, and returns its alias. The
 * way goes from the source's id to the parent's source row, to that row's key, and to the target
 * row with that key.
 */
static const char *
join_parent(RowQuery *query, const Reference *reference)
{
	const ExecutableRows *parent_rows = rows_of(query->rows->pipeline_rows, reference->parent);
	const List *columns = reference->key->parent_columns;
	char *alias;
	ListCell *cell;
	ListCell *other;

	Assert(reference->is_mapped);
	forboth (cell, query->joined, other, query->joined_aliases)
		if (lfirst(cell) == reference)
			return lfirst(other);

	if (is_remembered(reference->parent) && parent_rows->remembered == NULL)
		refuse_unread(reference->parent);
	if (holds_parent_key(reference))
		alias = join_target_row(query, "LEFT JOIN", parent_rows, held_identity(query, reference),
								columns);
	else
	{
		RowQuery *parent = parent_query(query, reference);

		alias = join_target_row(parent, "JOIN", parent_rows, row_identity(parent), columns);
		appendStringInfo(&query->from, "\nLEFT JOIN (%s) ON %s", nested_from(query, parent),
						 names_parent(query, reference, parent));
	}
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
parent_is_missing(RowQuery *query, const Reference *reference)
{
	return psprintf("(%s IS NOT DISTINCT FROM NULL AND %s)", parent_column(query, reference, 0),
					reference_is_set(query, reference));
}

char *
no_condition_holds(const RowQuery *query, const Reference *reference)
{
	const Field *field = llast(reference->fields);
	List *tests;
	ListCell *cell;

	if (reference->condition == NULL || field->lookups == NIL ||
		linitial(field->lookups) != reference)
		return NULL;
	tests = list_make1(psprintf("%s IS DISTINCT FROM NULL", source_value(query, field->origin)));
	foreach (cell, field->lookups)
		tests = lappend(tests, psprintf("NOT %s", reference_is_set(query, lfirst(cell))));
	return psprintf("(%s)", join_strings(tests, " AND "));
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

static char *
looked_up_value(RowQuery *query, const Field *field, const Reference *reference, bool provisional)
{
	char *value;

	/* The branches of a choice need one type, and text is a form that every value has. */
	value = parent_column(query, reference, find_string(reference->key->columns, field->name));
	if (provisional && reference->is_postponed && !reference->may_be_null)
		return psprintf("CASE WHEN %s THEN COALESCE(%s, %s) END",
						reference_is_set(query, reference), as_text(value),
						as_text(stand_in(query, field)));

	/* A reference with another part NULL names no parent, but this part still has its value. */
	if (field->is_copied && list_length(reference->fields) > 1 && reference->condition == NULL)
		return psprintf("CASE WHEN %s THEN %s ELSE %s END", reference_is_set(query, reference),
						as_text(value), as_text(source_value(query, field->value)));
	return value;
}

char *
target_value(RowQuery *query, const Field *field, bool provisional)
{
	List *choices = NIL;
	ListCell *cell;

	if (field->value == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("its rows depend on column \"%s\" of \"%s\", which is unmapped", field->name,
					   query->rows->executable->name));
	if (field->lookups == NIL)
		return castable_value(field, field->value->type, source_value(query, field->value));
	if (list_length(field->lookups) == 1)
		return looked_up_value(query, field, linitial(field->lookups), provisional);
	foreach (cell, field->lookups)
		choices = lappend(
			choices, psprintf("WHEN %s THEN %s", reference_is_set(query, lfirst(cell)),
							  as_text(looked_up_value(query, field, lfirst(cell), provisional))));
	return psprintf("CASE %s END", join_strings(choices, " "));
}
