/* Writes the SQL that finds one group's row by index, whether or not the group is NULL. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/group_match.h"
#include "stored/stored_tables.h"

/*
 * An index serves "=" and IS NULL, but not a choice between them. So each combination has a query
 * of its own, of which one runs. Their number doubles with each group, so later ones only filter.
 */
#define INDEXED_GROUPS 3

static char *
combination_query(const char *query, const List *groups, const List *values, int null_bits)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfoString(&sql, query);
	for (int i = 0; i < list_length(groups); i++)
	{
		const OwnedColumn *group = list_nth(groups, i);
		const char *value = list_nth(values, i);
		const char *stored = psprintf("stored.%s", quote_identifier(group->name));
		const char *equal = quote_equality(stored, value, group->type);

		/* IS NULL would also hold for a row of NULLs. */
		const char *both_null = psprintf(
			"%s IS NOT DISTINCT FROM NULL AND %s IS NOT DISTINCT FROM NULL", stored, value);

		if (i >= INDEXED_GROUPS)
			appendStringInfo(&sql, " AND (%s OR %s)", equal, both_null);
		else
			appendStringInfo(&sql, " AND %s", null_bits & (1 << i) ? both_null : equal);
	}
	return sql.data;
}

char *
group_match_query(const char *query, const List *groups, const List *values)
{
	List *queries = NIL;

	for (int null_bits = 0; null_bits < 1 << Min(list_length(groups), INDEXED_GROUPS); null_bits++)
		queries = lappend(queries, combination_query(query, groups, values, null_bits));
	return psprintf("%s LIMIT 1", join_strings(queries, " UNION ALL "));
}
