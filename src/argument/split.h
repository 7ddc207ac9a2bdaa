/* Cuts an argument's text into its items, by PostgreSQL's own scanner. */
#ifndef HIERROLL_ARGUMENT_SPLIT_H
#define HIERROLL_ARGUMENT_SPLIT_H

#include "nodes/parsenodes.h"

#include "pg/compat.h"

/*
 * The items between top-level commas, trimmed. One of `names` is taken as an item whatever it
 * holds. Raises an error on a semicolon or on brackets that do not pair up.
 */
extern List *split_list(const char *text, const List *names);

/* The items of "(a, b)", or NIL if the text is not a list in parentheses. */
extern List *split_parenthesized(const char *text, const List *names);

/* Returns the text without a closing "AS name", and sets *name if there is one. */
extern const char *split_alias(const char *text, char **name);

typedef struct SortListItem
{
	const char *expression; /* with its COLLATE */
	const char *options;	/* checked to be no more than a direction and the place of NULLs */
} SortListItem;

/* The SortListItems of an ORDER BY list. One of `names` can begin an item whatever it holds. */
extern List *split_sort_list(const char *text, const List *names);

/* Parses one expression, with an optional name, and refuses anything more. */
extern ResTarget *parse_target(const char *text);

extern NORETURN void raise_not_one_expression(void);

#endif
