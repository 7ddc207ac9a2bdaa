/* A link beside its link_to. One part may be an array, which stands for each of its elements. */
#ifndef HIERROLL_ARGUMENT_LINK_KEY_H
#define HIERROLL_ARGUMENT_LINK_KEY_H

#include "argument/argument.h"

#define NO_ARRAY (-1)

/* match_keys for a link. An array stays one, and it is its elements that then match. */
extern void match_link(const Scope *facts, List *link, const Scope *nodes, List *link_to);

/* Which part of the link is such an array, or NO_ARRAY. */
extern int link_array_part(const List *link, const List *link_to);

/*
 * Returns the link with the array's element in place of the array. That is a set-returning
 * expression, which may stand only in a select list.
 */
extern List *link_elements(const List *link, const List *link_to);

#endif
