/* The set-returning functions' arguments. In an _as form, a typed NULL comes before them all. */
#ifndef HIERROLL_FUNCTIONS_SIGNATURE_H
#define HIERROLL_FUNCTIONS_SIGNATURE_H

#include "argument/measure.h"

/* flatten, ancestry and problems begin alike. */
enum
{
	ARG_NODES,
	ARG_ID,
	ARG_PARENT,
	ARG_INCLUDE_SELF,
	ARG_ROOT_FIRST,
	ARG_ANCESTOR = ARG_ROOT_FIRST,
	ARG_DESCENDANT
};

enum
{
	ARG_FACTS = ARG_NODES + 1,
	ARG_VALUE,
	ARG_LINKS,
	ARG_ROLLUP_ID,
	ARG_ROLLUP_PARENT,
	ARG_LINK_TO,
	ARG_AGGREGATE,
	ARG_FACT_FILTER,
	ARG_FACT_ID,
	ARG_GROUP_BY,
	ARG_WEIGHT
};

/* They all end in these: path_to_root, separator, node_filter, edges and so on. */
#define SHAPE_ARGUMENTS 8
#define NODE_FILTER_FROM_END 6

/* Where ARG_NODES is: 1 in an _as form, else 0. */
extern int first_argument(Oid function);

/* `id` is ARG_ID or ARG_ROLLUP_ID. */
extern Shape *shape_from_call(FunctionCallInfo fcinfo, int id);

#endif
