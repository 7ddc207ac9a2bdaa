/* Ids and statuses as the set-returning functions give them out. */
#ifndef HIERROLL_FUNCTIONS_ID_OUTPUT_H
#define HIERROLL_FUNCTIONS_ID_OUTPUT_H

#include "hierarchy/hierarchy.h"

typedef struct IdOutput
{
	const Hierarchy *hierarchy;
	Oid type;
	bool is_own_type;
	TextCast *cast;
	Datum statuses[NODE_CYCLE + 1];
} IdOutput;

/* Ids get the type of the result's first column. */
extern IdOutput id_output_create(const Hierarchy *hierarchy, TupleDesc columns);
extern Datum output_id(const IdOutput *output, int32 node);

/* hierarchy_parent_id, in the output's type. */
extern bool output_named_parent(const IdOutput *output, int32 node, Datum *id);

static inline Datum
output_status(const IdOutput *output, int32 node)
{
	return output->statuses[output->hierarchy->forest->flags[node].status];
}

#endif
