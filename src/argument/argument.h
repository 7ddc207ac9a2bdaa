/* Turns a user's column argument into SQL that is one checked expression and nothing more. */
#ifndef HIERROLL_ARGUMENT_ARGUMENT_H
#define HIERROLL_ARGUMENT_ARGUMENT_H

#include "pg/query.h"

/* A table, or else the text of a SELECT that we generated. Zeroed, it is absent. */
typedef struct RowSource
{
	Oid relid;
	const char *query;
} RowSource;

/* What arguments are read against. */
typedef struct Scope
{
	Oid relid;		  /* invalid for a query */
	const char *name; /* for messages */
	const char *alias;
	const char *from; /* the FROM item, with its alias */
	const QueryInputs *inputs;
	List *column_names; /* of char * */
	List *column_types;
} Scope;

typedef struct SqlExpr
{
	const char *sql;  /* can stand as an operand in a query over the scope's FROM item */
	const char *name; /* its AS name, else the name PostgreSQL would give it, else NULL */
	Oid type;
	int32 typmod;
	Oid collation;
	Query *query; /* SELECT sql FROM scope, analyzed */

	/* These are for hints. */
	const char *written; /* as the user gave it, but fit to be an operand */
	bool is_whole_argument;
} SqlExpr;

extern Scope *scope_create(RowSource source, const char *alias, const QueryInputs *inputs);

/*
 * The scope with other rows, which have the columns that its expressions use. `rows` is a FROM item
 * without an alias.
 */
extern Scope *scope_over(const Scope *scope, const char *rows, const QueryInputs *inputs);

/* Errors name `argument`. */
extern SqlExpr *argument_expression(const Scope *scope, const char *argument, const char *text);
extern SqlExpr *argument_condition(const Scope *scope, const char *argument, const char *text);

/* A comma-separated list, whose items may have an AS name. Returns a list of SqlExpr. */
extern List *argument_list(const Scope *scope, const char *argument, const char *text);

/* One expression, or several in parentheses. Returns the parts, a list of SqlExpr. */
extern List *argument_key(const Scope *scope, const char *argument, const char *text);

/* A comma-separated list of keys. Returns a list of lists of SqlExpr. */
extern List *argument_key_list(const Scope *scope, const char *argument, const char *text);

/*
 * The place in `names` of an argument that is one of them in any case, or 0 if it is NULL. It also
 * gives the argument the spelling of the list. A name that is NULL cannot be chosen.
 */
extern int argument_choice(const char *argument, const char **text, const char *const *names,
						   int count);

/* As the user wrote it, before any cast of ours. */
extern Node *expression_tree(const SqlExpr *expr);

/*
 * For PG_CATCH: takes the error being handled, and makes it name the argument. An error that the
 * argument's text cannot have caused, such as a cancel, is thrown on instead.
 */
extern ErrorData *argument_error(const char *argument);

/* Whether two lists have the same expressions, apart from our casts. */
extern bool same_expressions(const List *a, const List *b);

/* "a, b, c" */
extern char *expression_list_sql(const List *exprs);

/* Their base types, as query_read_typed takes them. */
extern List *expression_list_types(const List *exprs);

/* The condition, which may be NULL, and also `more`, which is " AND ..." that we wrote. */
extern SqlExpr *condition_with(const Scope *scope, const SqlExpr *condition, const char *more);

/* " WHERE condition", or nothing for NULL. */
extern char *where_clause(const SqlExpr *condition);

#endif
