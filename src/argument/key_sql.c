/* Writes the conditions with which SQL compares whole keys. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "argument/key_sql.h"
#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"

const char *
guarded_sql(const SqlExpr *expression, const SqlExpr *guard)
{
	if (guard == NULL)
		return expression->sql;
	return psprintf("CASE WHEN %s THEN %s END", guard->sql, expression->sql);
}

const char *
guarded_unless_column_sql(const SqlExpr *expression, const SqlExpr *guard)
{
	if (guard == NULL || IsA(expression_tree(expression), Var))
		return expression->sql;
	return guarded_sql(expression, guard);
}

static char *
part_equals_sql(const SqlExpr *part, const SqlExpr *guard, const char *value)
{
	Oid type = getBaseType(part->type);

	/* The cast takes off any domain, which could have an operator of its own. */
	const char *own = quote_cast(guarded_unless_column_sql(part, guard), type, -1, InvalidOid);

	/* Integers of two sizes compare as they are, since a cast of the value could overflow. */
	if (is_integer_type(type))
		return psprintf("%s OPERATOR(pg_catalog.=) %s", own, value);
	return quote_key_equality(own, value, type, part->collation);
}

char *
key_equals_sql(const List *key, const SqlExpr *guard, const List *values)
{
	List *equalities = NIL;

	Assert(key != NIL && list_length(key) == list_length(values));
	for (int i = 0; i < list_length(key); i++)
		equalities =
			lappend(equalities, part_equals_sql(list_nth(key, i), guard, list_nth(values, i)));
	return join_strings(equalities, " AND ");
}

char *
collated_key_sql(const List *key)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, key)
	{
		const SqlExpr *part = lfirst(cell);

		parts = lappend(parts, psprintf("%s%s", part->sql, quote_collate_clause(part->collation)));
	}
	return join_strings(parts, ", ");
}
