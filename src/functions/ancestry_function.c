/* hierroll.ancestry and hierroll.ancestry_as give each pair of ancestor and descendant. */
#include "postgres.h"

#include "argument/shape.h"
#include "forest/walk.h"
#include "functions/id_output.h"
#include "hierarchy/chain.h"
#include "hierarchy/loaded_branch.h"
#include "pg/call.h"

enum
{
	COLUMN_ANCESTOR_ID,
	COLUMN_DESCENDANT_ID,
	COLUMN_DISTANCE
};

/* Walks from each node in a range, upward unless only an ancestor was named. */
typedef struct AncestryCall
{
	IdOutput ids;
	Walk *walk;
	bool downward;
	bool include_self;
	int32 next_start;
	int32 last_start;
	int32 only_reached; /* or NO_NODE for all */
	int32 position;
	int32 reached;
} AncestryCall;

/* Either id may be NULL. */
static const Hierarchy *
read_part(const Shape *shape, const TypedId *ancestor, const TypedId *descendant)
{
	if (descendant != NULL)
		return hierarchy_read(shape_above(shape, descendant), NIL, NIL);
	return ancestor ? branch_read(shape, ancestor, NIL)->hierarchy
					: hierarchy_read(shape, NIL, NIL);
}

static void *
begin_ancestry(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Shape *shape = shape_from_call(fcinfo);
	const char *ancestor_text = optional_text(fcinfo, "ancestor");
	const char *descendant_text = optional_text(fcinfo, "descendant");
	TypedId ancestor_id =
		ancestor_text ? read_typed_id(shape, "ancestor", ancestor_text) : (TypedId){0};
	TypedId descendant_id =
		descendant_text ? read_typed_id(shape, "descendant", descendant_text) : (TypedId){0};
	const Hierarchy *hierarchy = read_part(shape, ancestor_text ? &ancestor_id : NULL,
										   descendant_text ? &descendant_id : NULL);
	const Forest *forest = hierarchy->forest;
	int32 ancestor = ancestor_text ? find_typed_id(hierarchy, &ancestor_id) : NO_NODE;
	int32 descendant = descendant_text ? find_typed_id(hierarchy, &descendant_id) : NO_NODE;
	AncestryCall *call = palloc0(sizeof(AncestryCall));

	if (descendant_text == NULL)
		hierarchy_check_depth(hierarchy);
	else if (descendant != NO_NODE)
		check_depth(forest->depth[descendant]);
	hierarchy_warn_if_broken(hierarchy);

	call->ids = id_output_create(hierarchy, columns);
	call->include_self = optional_bool(fcinfo, "include_self");
	call->downward = ancestor_text != NULL && descendant_text == NULL;
	call->walk = call->downward ? walk_create_downward(forest) : walk_create_upward(forest);
	call->only_reached = call->downward ? NO_NODE : ancestor;

	if ((ancestor_text != NULL && ancestor == NO_NODE) ||
		(descendant_text != NULL && descendant == NO_NODE))
		call->last_start = NO_NODE;
	else if (ancestor_text != NULL || descendant_text != NULL)
		call->next_start = call->last_start = call->downward ? ancestor : descendant;
	else
		call->last_start = forest->count - 1;
	return call;
}

static bool
next_pair(void *state, Datum *values, bool *nulls)
{
	AncestryCall *call = state;
	const Walk *walk = call->walk;

	do
	{
		call->position++;
		while (call->position >= call->reached)
		{
			int32 start = call->next_start++;

			if (start > call->last_start)
				return false;
			call->reached = walk->forest->flags[start].on_loop ? 0 : walk_from(call->walk, start);
			call->position = !call->include_self;
		}
	} while (call->only_reached != NO_NODE && walk->nodes[call->position] != call->only_reached);

	values[call->downward ? COLUMN_ANCESTOR_ID : COLUMN_DESCENDANT_ID] =
		output_id(&call->ids, walk->nodes[0]);
	values[call->downward ? COLUMN_DESCENDANT_ID : COLUMN_ANCESTOR_ID] =
		output_id(&call->ids, walk->nodes[call->position]);
	values[COLUMN_DISTANCE] = Int32GetDatum(walk->distances[call->position]);
	return true;
}

SQL_FUNCTION(hierroll_ancestry);
Datum
hierroll_ancestry(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_ancestry, next_pair);
}
