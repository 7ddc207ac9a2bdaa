/* hierroll.drill: the facts behind one node's total. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/numeric.h"

#include "forest/descend.h"
#include "pg/call.h"
#include "pg/memory.h"
#include "stored/report/classify.h"

typedef enum Contribution
{
	CONTRIBUTION_NODE,
	CONTRIBUTION_CHILD
} Contribution;

typedef struct Drill
{
	const Hierarchy *hierarchy;
	const Measure *measure;
	int32 top;
	Numeric *factors; /* by which each node's facts reach the top; NULL outside its branch */
} Drill;

/* A node's factor is the sum, over its routes to the top, of the product of the weights on each. */
static void
pass_factor(int32 parent, int32 child, int nth, void *argument)
{
	const Drill *drill = argument;
	Numeric factor = drill->factors[parent];

	Assert(factor != NULL);
	if (drill->measure->weight != NULL)
	{
		Datum weight = hierarchy_weight(drill->hierarchy, drill->measure, child, nth);

		factor = numeric_mul_opt_error(factor, DatumGetNumeric(weight), NULL);
		if (drill->factors[child] != NULL)
			factor = numeric_add_opt_error(drill->factors[child], factor, NULL);
		job_check_memory(CurrentMemoryContext, 0);
	}
	drill->factors[child] = factor;
}

static void
find_factors(Drill *drill)
{
	const Forest *forest = drill->hierarchy->forest;

	drill->factors = new_zeroed_array(Numeric, forest->count);
	drill->factors[drill->top] = int64_to_numeric(1);
	descend(forest, drill->top, pass_factor, drill);
}

static FactClass
classify_contribution(int32 node, const void *argument)
{
	const Drill *drill = argument;

	Assert(drill->factors[node] != NULL);
	return (FactClass){node == drill->top ? CONTRIBUTION_NODE : CONTRIBUTION_CHILD,
					   NumericGetDatum(drill->factors[node])};
}

static void *
begin_drill(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Selection *selection;
	Classification *scan;
	Drill drill;
	const char *facts;

	required_argument(fcinfo, "node_id");
	selection = selection_read(fcinfo, "node_id");
	scan = classification_begin(fcinfo, selection);
	drill = (Drill){classification_branch(scan)->hierarchy, selection->measure->measure,
					classification_branch(scan)->top};
	find_factors(&drill);

	facts = classify_linked_facts(scan, classify_contribution, &drill);
	return classification_finish(
		scan,
		psprintf(
			"SELECT CASE WHEN fact_class OPERATOR(pg_catalog.=) %d THEN 'node' ELSE 'child' END, "
			"%s, pg_catalog.to_jsonb(fact) FROM %s ORDER BY fact_class, 2 DESC NULLS LAST",
			CONTRIBUTION_NODE, contributed_value(drill.measure, "value"), facts),
		columns);
}

SQL_FUNCTION(hierroll_drill);
Datum
hierroll_drill(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_drill, classification_next);
}
