/* The argument order_by: an ORDER BY list over a node's row. */
#ifndef HIERROLL_ARGUMENT_ORDER_BY_H
#define HIERROLL_ARGUMENT_ORDER_BY_H

#include "argument/argument.h"

typedef struct OrderBy
{
	List *keys;	   /* of SqlExpr */
	List *clauses; /* a SortGroupClause for each, with its operator and the place of NULLs */
} OrderBy;

extern OrderBy *order_by_check(const Scope *nodes, const char *text);

#endif
