/* Hints that spell out a change to the user's own arguments, so that it can be pasted. */
#ifndef HIERROLL_ARGUMENT_HINT_H
#define HIERROLL_ARGUMENT_HINT_H

#include "argument/argument.h"

/* argument => 'sql' */
extern char *hint_argument(const char *argument, const char *sql);

/* How to put `sql` in the expression's place, keeping the rest of the argument. */
extern char *hint_replacement(const char *argument, const SqlExpr *expr, const char *sql);
extern char *hint_cast(const char *argument, const SqlExpr *expr, Oid type);

/* How to add a condition to a filter, which may be NULL. */
extern char *hint_filter(const char *argument, const SqlExpr *filter, const char *condition);

/* How to make two parts comparable whose types are not. */
extern char *hint_comparable(const char *a_argument, const SqlExpr *a, const char *b_argument,
							 const SqlExpr *b);

/* How to make a number of an expression. */
extern char *hint_number(const char *argument, const SqlExpr *expr);

#endif
