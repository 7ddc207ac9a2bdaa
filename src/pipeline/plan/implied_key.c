/*
 * Chooses the matching field of a table that the user did not add: its one unique key besides the
 * primary key, or else a uuid key, or else a primary key that is no made-up number.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/build.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/implied_key.h"
#include "pipeline/plan/table_references.h"

/* Is `other` the table itself, or one whose rows must be written before it can have any? */
static bool
must_follow(Oid table, Oid other)
{
	List *tables = list_make1_oid(table);
	ListCell *cell;

	for (int i = 0; i < list_length(tables); i++)
	{
		CHECK_FOR_INTERRUPTS();
		foreach (cell, read_foreign_keys(list_nth_oid(tables, i)))
		{
			const ForeignKey *key = lfirst(cell);

			if (!key->deferrable && are_required(list_nth_oid(tables, i), key->columns))
				tables = list_append_unique_oid(tables, key->parent);
		}
	}
	return list_member_oid(tables, other);
}

/* Both sides must have the key, and it must not wait for a row that waits for it. */
static bool
can_match_on(const Executable *executable, const List *references, const List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
		if (read_column(executable->target, lfirst(cell))->is_generated ||
			read_column(executable->source, lfirst(cell)) == NULL)
			return false;
	foreach (cell, references)
	{
		const ForeignKey *key = ((Reference *) lfirst(cell))->key;

		if (strings_include(columns, key->columns) && must_follow(key->parent, executable->target))
			return false;
	}
	return true;
}

/*
 * A row whose key is NULL matches nothing, and only the source's rows can tell whether there is
 * one. So a build looks, and a run goes by the build.
 */
static bool
source_lacks_key(const Executable *executable, const List *columns, bool keeps_build)
{
	if (are_required(executable->target, columns))
		return false;
	if (keeps_build)
		return built_without_matching_field(executable);
	if (are_required(executable->source, columns) ||
		pg_class_aclcheck(executable->source, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		return false;

	/* A row of several values IS NOT NULL only if each of them is. */
	return query_count(psprintf("SELECT FROM %s WHERE NOT (ROW(%s) IS NOT NULL) LIMIT 1",
								quote_relation(executable->source), quote_columns(columns)),
					   NULL) > 0;
}

static bool
is_uuid_key(Oid table, const List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
		if (getBaseType(read_column(table, lfirst(cell))->type) == UUIDOID)
			return are_required(table, columns);
	return false;
}

/* A code names the same thing on both sides, as does a key that begins with its parent. */
static bool
is_natural_key(Oid table, const List *references, const List *columns)
{
	bool has_number = false;
	bool has_reference = false;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, columns)
	{
		const RelationColumn *column = read_column(table, lfirst(cell));
		bool is_number = TypeCategory(column->type) == TYPCATEGORY_NUMERIC;
		bool is_reference = false;

		foreach (inner, references)
			is_reference |=
				find_string(((Reference *) lfirst(inner))->key->columns, column->name) >= 0;
		if (!is_reference && (column->has_default || column->identity != '\0'))
			return false;
		has_number |= is_number;
		has_reference |= is_reference;
	}
	return has_reference || !has_number;
}

char *
implied_matching_field(const Executable *executable, ObjectRequest *request, bool keeps_build)
{
	Oid table = executable->target;
	List *references = executable_references(executable);
	List *unique_keys = read_unique_keys(table);
	List *primary_key = primary_key_columns(unique_keys);
	List *others = NIL;
	List *names = NIL;
	ListCell *cell;

	/* Composite foreign keys often need an index on the primary key and something more. */
	foreach (cell, unique_keys)
	{
		const UniqueKey *key = lfirst(cell);

		if (key->is_partial || (primary_key != NIL && strings_include(key->columns, primary_key)) ||
			find_string(names, quote_columns(key->columns)) >= 0)
			continue;
		names = lappend(names, quote_columns(key->columns));
		others = lappend(others, key->columns);
	}
	if (list_length(others) == 1 && can_match_on(executable, references, linitial(others)))
	{
		if (!source_lacks_key(executable, linitial(others), keeps_build))
			return linitial(names);
		request->partial_key = linitial(others);
		return NULL;
	}

	others = lcons(primary_key, others);
	foreach (cell, others)
		if (is_uuid_key(table, lfirst(cell)) && can_match_on(executable, references, lfirst(cell)))
			return quote_columns(lfirst(cell));
	if (primary_key != NIL && is_natural_key(table, references, primary_key) &&
		can_match_on(executable, references, primary_key))
		return quote_columns(primary_key);
	return NULL;
}
