/* Writes hints from the arguments as the user gave them. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"

char *
hint_argument(const char *argument, const char *sql)
{
	return psprintf("%s => %s", argument, quote_literal_cstr(sql));
}

char *
hint_replacement(const char *argument, const SqlExpr *expr, const char *sql)
{
	if (expr->is_whole_argument)
		return hint_argument(argument, sql);
	return psprintf("%s in place of %s in %s", sql, expr->written, argument);
}

/* With no typmod given, bpchar would be shown as "character", which is one character long. */
char *
hint_cast(const char *argument, const SqlExpr *expr, Oid type)
{
	/* Where an array stands for its elements, it is the array that the user can cast. */
	if (get_base_element_type(exprType(expression_tree(expr))) == expr->type)
		type = get_array_type(type);
	return hint_replacement(argument, expr,
							psprintf("%s::%s", expr->written, format_type_with_typemod(type, -1)));
}

char *
hint_filter(const char *argument, const SqlExpr *filter, const char *condition)
{
	return hint_argument(argument,
						 filter ? psprintf("%s AND %s", filter->written, condition) : condition);
}

static bool
can_cast(Oid from, Oid to)
{
	Oid function;

	return find_coercion_pathway(to, from, COERCION_EXPLICIT, &function) != COERCION_PATH_NONE;
}

static bool
holds_several(const SqlExpr *expr)
{
	Oid type = getBaseType(expr->type);

	return type_is_array(type) || type_is_range(type) || type_is_multirange(type);
}

char *
hint_comparable(const char *a_argument, const SqlExpr *a, const char *b_argument, const SqlExpr *b)
{
	if (holds_several(a) != holds_several(b))
		return psprintf(
			"An array or range is one key. Give \"%s\" a row for each value, in a view.",
			holds_several(a) ? a_argument : b_argument);
	if (a->type != RECORDOID && can_cast(b->type, a->type))
		return psprintf("Cast one of them, as in %s.",
						hint_cast(b_argument, b, getBaseType(a->type)));
	return psprintf("If they do name the same nodes, compare them as text, with %s, %s.",
					hint_cast(a_argument, a, TEXTOID), hint_cast(b_argument, b, TEXTOID));
}

char *
hint_number(const char *argument, const SqlExpr *expr)
{
	Oid type = getBaseType(expr->type);

	if (TypeCategory(type) == TYPCATEGORY_DATETIME || type == INTERVALOID)
		return psprintf(
			"Count it in seconds, as in %s.",
			hint_replacement(argument, expr, psprintf("extract(epoch FROM %s)", expr->written)));

	/* Charts of accounts keep a sign as +, - or ~, which no cast reads. */
	if (TypeCategory(type) == TYPCATEGORY_STRING && strcmp(argument, "weight") == 0)
		return psprintf("Make a number of it, as in %s, or for signs %s.",
						hint_cast(argument, expr, NUMERICOID),
						hint_replacement(
							argument, expr,
							psprintf("CASE %s WHEN '+' THEN 1 WHEN '-' THEN -1 WHEN '~' THEN 0 END",
									 expr->written)));
	if (type == BOOLOID || can_cast(type, NUMERICOID))
		return psprintf("Make a number of it, as in %s.",
						hint_cast(argument, expr, type == BOOLOID ? INT4OID : NUMERICOID));
	return "Give an expression that computes a number from it.";
}
