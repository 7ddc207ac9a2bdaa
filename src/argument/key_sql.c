/* Writes the casts, collations and operators with which SQL compares keys. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "argument/key_sql.h"
#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"

char *
cast_and_collate_sql(const char *value, Oid type, Oid collation)
{
	return psprintf("(CAST(%s AS %s)%s)", value, quote_type(type, -1),
					quote_collate_clause(collation));
}

const char *
guarded_sql(const SqlExpr *expression, const SqlExpr *guard)
{
	if (guard == NULL)
		return expression->sql;
	return psprintf("CASE WHEN %s THEN %s END", guard->sql, expression->sql);
}

static char *
part_equals_sql(const SqlExpr *part, const SqlExpr *guard, const char *value)
{
	Oid type = getBaseType(part->type);
	const char *own = IsA(expression_tree(part), Var) ? part->sql : guarded_sql(part, guard);

	/* The cast takes off any domain, which could have an operator of its own. */
	own = cast_and_collate_sql(own, type, InvalidOid);

	/* Integers of two sizes compare as they are, since a cast of the value could overflow. */
	if (is_integer_type(type))
		return psprintf("%s OPERATOR(pg_catalog.=) %s", own, value);
	return quote_equality(own, cast_and_collate_sql(value, type, part->collation), type);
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
