/* Analyzes users' arguments against a table, and writes them back as checked SQL. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "argument/argument.h"
#include "argument/split.h"
#include "argument/type_schema.h"
#include "pg/compat.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"

#define MAX_TYPING_DISTANCE 3

typedef enum ArgumentForm
{
	ONE_EXPRESSION,
	EXPRESSION_LIST,
	ONE_KEY,
	KEY_LIST
} ArgumentForm;

/* A table argument is named as the plural of its alias: nodes, edges, facts. */
static void
check_relation(Oid relid, const char *alias)
{
	LockRelationOid(relid, AccessShareLock);
	if (!relkind_is_table_or_view(get_rel_relkind(relid)))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("invalid argument \"%ss\": %s is not a table or view", alias,
					   quote_relation(relid)),
				errhint("Pass a table, a view, a materialized view or a foreign table."));
}

Scope *
scope_create(RowSource source, const char *alias, const QueryInputs *inputs)
{
	Scope *scope = palloc0(sizeof(Scope));
	ListCell *cell;

	scope->relid = source.relid;
	scope->alias = alias;
	scope->inputs = inputs;
	if (OidIsValid(source.relid))
	{
		check_relation(source.relid, alias);
		scope->name = get_rel_name(source.relid);
		scope->from = psprintf("%s %s", quote_relation(source.relid), quote_identifier(alias));
	}
	else if (source.query != NULL)
	{
		scope->name = psprintf("%ss", alias);
		scope->from = psprintf("(%s) %s", source.query, quote_identifier(alias));
	}
	else
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"%ss\" must not be null", alias),
				errhint("Pass the name of a table or view."));

	foreach (cell, query_analyze(psprintf("SELECT * FROM %s", scope->from), inputs)->targetList)
	{
		const TargetEntry *column = lfirst(cell);

		scope->column_names = lappend(scope->column_names, column->resname);
		scope->column_types = lappend_oid(scope->column_types, exprType((Node *) column->expr));
	}
	return scope;
}

Scope *
scope_over(const Scope *scope, const char *rows, const QueryInputs *inputs)
{
	Scope *copy = memcpy(palloc(sizeof(Scope)), scope, sizeof(Scope));

	copy->relid = InvalidOid;
	copy->from = psprintf("%s %s", rows, quote_identifier(scope->alias));
	copy->inputs = inputs;
	return copy;
}

static bool
is_column_name(const Scope *scope, const char *text)
{
	return find_string(scope->column_names, text) >= 0;
}

/* PostgreSQL's own suggestion is lost on a name that does not parse, such as "account ID". */
static const char *
nearest_column(const Scope *scope, const char *text)
{
	const char *nearest = NULL;
	int limit = Min(MAX_TYPING_DISTANCE, strlen(text) / 2);
	const char *typed = asc_tolower(text, strlen(text));
	ListCell *cell;

	if (strlen(text) >= 2 * NAMEDATALEN)
		return NULL;
	foreach (cell, scope->column_names)
	{
		const char *name = asc_tolower(lfirst(cell), strlen(lfirst(cell)));
		int distance = varstr_levenshtein(typed, strlen(typed), name, strlen(name), 1, 1, 1, true);

		if (distance <= limit)
		{
			nearest = lfirst(cell);
			limit = distance - 1;
		}
	}
	return nearest;
}

static SqlExpr *
check_expression(const Scope *scope, const char *text)
{
	SqlExpr *expr = palloc0(sizeof(SqlExpr));
	TargetEntry *target;

	if (is_column_name(scope, text))
		expr->sql = quote_qualified_identifier(scope->alias, text);
	else
	{
		if (list_length(split_list(text, NIL)) != 1 || parse_target(text)->name != NULL)
			raise_not_one_expression();
		expr->sql = psprintf("(%s%s)", text, strstr(text, "--") ? "\n" : "");
	}

	expr->written = is_column_name(scope, text) ? quote_identifier(text) : expr->sql;
	expr->query = analyze_with_type_schemas(scope, &expr->sql);
	if (list_length(expr->query->targetList) != 1)
		raise_not_one_expression();
	if (expr->query->hasAggs || expr->query->hasWindowFuncs || expr->query->hasTargetSRFs)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("aggregate, window and set-returning functions are not allowed here"),
				errhint("Give an expression over one row, or put the function in a view."));

	target = linitial_node(TargetEntry, expr->query->targetList);
	expr->name = strcmp(target->resname, "?column?") == 0 ? NULL : target->resname;
	expr->type = exprType((Node *) target->expr);
	expr->typmod = exprTypmod((Node *) target->expr);
	expr->collation = exprCollation((Node *) target->expr);
	if (get_typtype(expr->type) == TYPTYPE_PSEUDO && expr->type != RECORDOID)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("type %s is not allowed here", format_type_be(expr->type)),
				errhint("Cast it to an ordinary type."));

	/* A bare literal is text in a select list, but as an aggregate's argument it stays untyped. */
	if (expr->type == TEXTOID && !contain_var_clause((Node *) target->expr))
		expr->sql = psprintf("(%s::pg_catalog.text)", expr->sql);
	return expr;
}

static SqlExpr *
check_named_expression(const Scope *scope, const char *text)
{
	char *name = NULL;
	SqlExpr *expr =
		check_expression(scope, is_column_name(scope, text) ? text : split_alias(text, &name));

	if (name != NULL)
		expr->name = name;
	return expr;
}

static List *
check_key(const Scope *scope, const char *text)
{
	List *parts =
		is_column_name(scope, text) ? NIL : split_parenthesized(text, scope->column_names);
	ListCell *cell;

	if (parts == NIL)
		return list_make1(check_expression(scope, text));
	foreach (cell, parts)
		lfirst(cell) = check_expression(scope, lfirst(cell));
	return parts;
}

static List *
check_form(const Scope *scope, const char *text, ArgumentForm form)
{
	List *items = is_column_name(scope, text) ? list_make1(pstrdup(text))
											  : split_list(text, scope->column_names);
	ListCell *cell;

	if (form == ONE_KEY && list_length(items) > 1)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("must be one key, not a list"),
				errhint("A composite key goes in parentheses: %s.",
						quote_literal_cstr(psprintf("(%s)", text))));
	if (form == ONE_EXPRESSION && list_length(items) > 1)
		raise_not_one_expression();

	foreach (cell, items)
	{
		if (form == ONE_EXPRESSION)
			lfirst(cell) = check_expression(scope, lfirst(cell));
		else if (form == EXPRESSION_LIST)
			lfirst(cell) = check_named_expression(scope, lfirst(cell));
		else
			lfirst(cell) = check_key(scope, lfirst(cell));
	}
	if (list_length(items) == 1)
	{
		const List *parts = form == ONE_KEY || form == KEY_LIST ? linitial(items) : items;

		((SqlExpr *) linitial(parts))->is_whole_argument = list_length(parts) == 1;
	}
	return items;
}

ErrorData *
argument_error(const char *argument)
{
	ErrorData *error = CopyErrorData();
	int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);

	if (category != ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION &&
		category != ERRCODE_DATA_EXCEPTION && category != ERRCODE_FEATURE_NOT_SUPPORTED &&
		category != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		PG_RE_THROW();
	FlushErrorState();

	/* A position would point into a query that the user never saw. */
	error->message = psprintf("invalid argument \"%s\": %s", argument, error->message);
	error->cursorpos = error->internalpos = 0;
	error->internalquery = NULL;
	return error;
}

static NORETURN void
rethrow_for_argument(const Scope *scope, const char *argument, const char *text)
{
	ErrorData *error = argument_error(argument);
	const char *nearest = error->hint == NULL || error->sqlerrcode == ERRCODE_UNDEFINED_COLUMN
							  ? nearest_column(scope, text)
							  : NULL;

	if (scope->column_names == NIL && !OidIsValid(scope->relid))
	{
		error->detail = psprintf("The argument is \"%s\", and is read against no table.", text);
		error->hint =
			"Put a constant in quotes, and read a table in a subquery, as in (SELECT max(day) FROM journal).";
		ReThrowError(error);
	}
	error->detail = psprintf("The argument is \"%s\", read against \"%s\" under the alias %s.",
							 text, scope->name, scope->alias);
	if (nearest != NULL)
		error->hint = psprintf("Perhaps you meant the column \"%s\".", nearest);
	else if (error->hint == NULL)
		error->hint = "Give a column's exact name, or one SQL expression over the table's columns.";
	ReThrowError(error);
}

static List *
check_argument(const Scope *scope, const char *argument, const char *text, ArgumentForm form)
{
	MemoryContext context = CurrentMemoryContext;
	List *volatile items = NIL;

	PG_TRY();
	{
		items = check_form(scope, text, form);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		rethrow_for_argument(scope, argument, text);
	}
	PG_END_TRY();
	return items;
}

SqlExpr *
argument_expression(const Scope *scope, const char *argument, const char *text)
{
	return linitial(check_argument(scope, argument, text, ONE_EXPRESSION));
}

SqlExpr *
argument_condition(const Scope *scope, const char *argument, const char *text)
{
	SqlExpr *condition = argument_expression(scope, argument, text);

	if (getBaseType(condition->type) != BOOLOID)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("invalid argument \"%s\": must be a condition, not of type %s", argument,
					   format_type_be(condition->type)),
				errhint("Write it as you would after WHERE."));
	return condition;
}

List *
argument_list(const Scope *scope, const char *argument, const char *text)
{
	return check_argument(scope, argument, text, EXPRESSION_LIST);
}

List *
argument_key(const Scope *scope, const char *argument, const char *text)
{
	return linitial(check_argument(scope, argument, text, ONE_KEY));
}

List *
argument_key_list(const Scope *scope, const char *argument, const char *text)
{
	return check_argument(scope, argument, text, KEY_LIST);
}

int
argument_choice(const char *argument, const char **text, const char *const *names, int count)
{
	List *choices = NIL;

	if (*text == NULL)
		return 0;
	for (int i = 0; i < count; i++)
		if (names[i] != NULL && pg_strcasecmp(*text, names[i]) == 0)
		{
			*text = names[i];
			return i;
		}
	for (int i = 0; i < count - 1; i++)
		if (names[i] != NULL)
			choices = lappend(choices, quote_literal_cstr(names[i]));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid argument \"%s\": there is no rule \"%s\"", argument, *text),
			errhint("Give %s or '%s'.", join_strings(choices, ", "), names[count - 1]));
}

Node *
expression_tree(const SqlExpr *expr)
{
	return (Node *) linitial_node(TargetEntry, expr->query->targetList)->expr;
}

bool
same_expressions(const List *a, const List *b)
{
	if (list_length(a) != list_length(b))
		return false;
	for (int i = 0; i < list_length(a); i++)
		if (!equal(expression_tree(list_nth(a, i)), expression_tree(list_nth(b, i))))
			return false;
	return true;
}

char *
expression_list_sql(const List *exprs)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach (cell, exprs)
		appendStringInfo(&sql, "%s%s", sql.len > 0 ? ", " : "", ((SqlExpr *) lfirst(cell))->sql);
	return sql.data;
}

List *
expression_list_types(const List *exprs)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, exprs)
		types = lappend_oid(types, getBaseType(((SqlExpr *) lfirst(cell))->type));
	return types;
}

char *
where_clause(const SqlExpr *condition)
{
	return condition ? psprintf(" WHERE %s", condition->sql) : "";
}

SqlExpr *
condition_with(const Scope *scope, const SqlExpr *condition, const char *more)
{
	SqlExpr *both = palloc0(sizeof(SqlExpr));

	both->type = BOOLOID;
	both->typmod = -1;
	both->sql = both->written = psprintf("(%s%s)", condition ? condition->sql : "true", more);
	both->query =
		query_analyze(psprintf("SELECT %s FROM %s", both->sql, scope->from), scope->inputs);
	return both;
}
