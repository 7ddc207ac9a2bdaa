/* hierroll.drill: the facts behind one node's total. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/numeric.h"

#include "hierarchy/quantities.h"
#include "pg/call.h"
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

static FactClass
classify_contribution(const ListedFact *fact, const void *argument)
{
	const Drill *drill = argument;
	Numeric factor = fact->factor ? fact->factor : drill->factors[fact->node];

	Assert(factor != NULL);
	return (FactClass){fact->node == drill->top ? CONTRIBUTION_NODE : CONTRIBUTION_CHILD,
					   NumericGetDatum(factor)};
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
	drill.factors = branch_quantities(drill.hierarchy, drill.measure, drill.top);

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
