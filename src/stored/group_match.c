/*
 * Writes the SQL that finds one group's row by index, whether or not the group is NULL.
 *
 * An index serves "=" and IS NULL, but not a choice between them. So each combination has a query
 * of its own, of which one runs. Their number doubles with each group, so past a few groups all the
 * combinations with a NULL share one query, and an index on the hash of the groups.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "stored/group_match.h"
#include "stored/stored_tables.h"

#define MAX_COMBINED_GROUPS 3
#define INDEX_SUFFIX "null_groups"

/* IS NULL would also hold for a row of NULLs. */
#define IS_NULL "%s IS NOT DISTINCT FROM NULL"

static char *
any_null(const List *values)
{
	List *tests = NIL;
	ListCell *cell;

	foreach (cell, values)
		tests = lappend(tests, psprintf(IS_NULL, (char *) lfirst(cell)));
	return psprintf("(%s)", join_strings(tests, " OR "));
}

/* The groups go in the order of their names, so that the index outlasts a change of their order. */
static char *
hash_of(const List *groups, const List *values)
{
	List *names = owned_column_names(groups);
	List *sorted = list_copy(names);
	List *fields = NIL;
	ListCell *cell;

	sort_strings(sorted);
	foreach (cell, sorted)
		fields = lappend(fields, list_nth(values, find_string(names, lfirst(cell))));
	return psprintf("pg_catalog.hash_record(ROW(%s))", join_strings(fields, ", "));
}

static char *
are_equal(const List *groups, const List *values, int i)
{
	const OwnedColumn *group = list_nth(groups, i);

	return quote_equality(psprintf("stored.%s", quote_identifier(group->name)), list_nth(values, i),
						  group->type);
}

static char *
are_null(const List *groups, const List *values, int i)
{
	return psprintf("stored." IS_NULL " AND " IS_NULL,
					quote_identifier(((OwnedColumn *) list_nth(groups, i))->name),
					(char *) list_nth(values, i));
}

static char *
combination_condition(const List *groups, const List *values, uint64 null_bits)
{
	StringInfoData sql;

	initStringInfo(&sql);
	for (int i = 0; i < list_length(groups); i++, null_bits >>= 1)
		appendStringInfo(&sql, " AND %s",
						 null_bits & 1 ? are_null(groups, values, i)
									   : are_equal(groups, values, i));
	return sql.data;
}

/* IS TRUE hides a condition from the key's index, which stale statistics might else prefer. */
static char *
hashed_condition(const char *same_measure, const List *groups, const List *values)
{
	List *stored = owned_columns_sql("stored.", groups);
	List *same = list_make1(pstrdup(same_measure));
	List *typed = NIL;

	for (int i = 0; i < list_length(groups); i++)
	{
		const OwnedColumn *group = list_nth(groups, i);

		typed = lappend(typed, quote_cast(list_nth(values, i), group->type, -1, group->collation));
		same = lappend(same, psprintf("(%s OR %s)", are_equal(groups, values, i),
									  are_null(groups, values, i)));
	}
	return psprintf("%s AND %s AND %s OPERATOR(pg_catalog.=) %s AND (%s) IS TRUE", any_null(values),
					any_null(stored), hash_of(groups, stored), hash_of(groups, typed),
					join_strings(same, " AND "));
}

char *
group_match_query(const char *rows, const char *same_node, const char *same_measure,
				  const List *groups, const List *values)
{
	bool is_hashed = list_length(groups) > MAX_COMBINED_GROUPS;
	int combinations = is_hashed ? 1 : 1 << list_length(groups);
	List *queries = NIL;

	for (int null_bits = 0; null_bits < combinations; null_bits++)
		queries = lappend(queries, psprintf("%s WHERE %s AND %s%s", rows, same_node, same_measure,
											combination_condition(groups, values, null_bits)));
	if (is_hashed)
		queries = lappend(queries, psprintf("%s WHERE %s AND %s", rows, same_node,
											hashed_condition(same_measure, groups, values)));
	return psprintf("%s LIMIT 1", join_strings(queries, " UNION ALL "));
}

void
group_index_create(Oid relid, const List *groups)
{
	List *columns = owned_columns_sql("", groups);

	if (list_length(groups) > MAX_COMBINED_GROUPS)
		run_ddl("CREATE INDEX %s ON %s (node_id, %s) WHERE %s",
				quote_identifier(ChooseRelationName(get_rel_name(relid), NULL, INDEX_SUFFIX,
													get_rel_namespace(relid), false)),
				quote_relation(relid), hash_of(groups, columns), any_null(columns));
}

void
group_index_drop(Oid relid)
{
	List *rows = catalog_query("SELECT indexrelid::regclass FROM pg_index "
							   "JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = $1::oid "
							   "AND indexprs IS NOT NULL AND relname ~ '_" INDEX_SUFFIX "[0-9]*$'",
							   psprintf("%u", relid));

	if (rows != NIL)
		run_ddl("DROP INDEX %s", ((char **) linitial(rows))[0]);
}
