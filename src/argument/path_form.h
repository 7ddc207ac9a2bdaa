/* The three ways to give a path: as a string, as level columns, or as an array of levels. */
#ifndef HIERROLL_ARGUMENT_PATH_FORM_H
#define HIERROLL_ARGUMENT_PATH_FORM_H

#include "argument/argument.h"

typedef enum PathKind
{
	PATH_STRING,
	PATH_LEVELS,
	PATH_ARRAY
} PathKind;

typedef struct PathForm
{
	PathKind kind;
	const char *separator;
	List *given; /* of SqlExpr, as the user wrote them */
	List *parts; /* what a scan selects, so that it need not build a string for each row */

	/* SQL for the path in the one spelling that all its spellings share. */
	SqlExpr *key;
} PathForm;

/* Makes one key of a list of keys that have one part each. Any other list is returned as it is. */
extern List *keys_as_levels(List *keys);

/* Checks the argument path_to_root. */
extern PathForm *path_form_check(const Scope *nodes, const char *text, const char *separator);

/* The form of a fact's path. Its key compares as that of the nodes does. */
extern PathForm *path_form_for_link(const Scope *facts, PathKind kind, List *given,
									const PathForm *of_nodes);

/* Whether a key, a list of SqlExpr over the same table, has just the path's expressions. */
extern bool path_form_is(const PathForm *form, const List *key);

/* Gives the one spelling of a string, or of each element of an array of them, in SQL. */
extern SqlExpr *path_key_of(const PathForm *form, const SqlExpr *string);

#endif
