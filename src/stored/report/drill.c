/* hierroll.drill: the facts behind one node's total. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"

#include "forest/walk.h"
#include "pg/call.h"
#include "pg/memory.h"
#include "pg/strings.h"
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

static int
compare_ranks(const void *a, const void *b, void *ranks)
{
	return ((int32 *) ranks)[*(const int32 *) a] - ((int32 *) ranks)[*(const int32 *) b];
}

/* The sum, over the node's routes to the top, of the product of the weights on each. */
static Numeric
weighted_factor(const Drill *drill, int32 node)
{
	const int32 *parents;
	int count = forest_parents(drill->hierarchy->forest, node, &parents);
	Numeric factor = int64_to_numeric(0);

	for (int i = 0; i < count; i++)
		if (drill->factors[parents[i]] != NULL)
			factor = numeric_add_opt_error(
				factor,
				numeric_mul_opt_error(
					drill->factors[parents[i]],
					DatumGetNumeric(hierarchy_weight(drill->hierarchy, drill->measure, node, i)),
					NULL),
				NULL);
	job_check_memory(CurrentMemoryContext, 0);
	return factor;
}

static void
find_factors(Drill *drill)
{
	const Forest *forest = drill->hierarchy->forest;
	Walk *branch = walk_create_downward(forest);
	int32 count = walk_from(branch, drill->top);
	Numeric one = int64_to_numeric(1);

	/* A node needs the factors of all its parents. */
	if (drill->measure->weight != NULL && forest->rank != NULL)
		qsort_interruptible(branch->nodes, count, sizeof(int32), compare_ranks, forest->rank);
	drill->factors = new_zeroed_array(Numeric, forest->count);
	for (int32 i = 0; i < count; i++)
	{
		int32 node = branch->nodes[i];

		CHECK_FOR_INTERRUPTS();
		drill->factors[node] = drill->measure->weight != NULL && node != drill->top
								   ? weighted_factor(drill, node)
								   : one;
	}
}

static bool
classify_contribution(FactRow *row, const void *argument)
{
	const Drill *drill = argument;
	int32 nearest = NO_NODE;

	for (int i = 0; i < row->count && nearest != drill->top; i++)
		if (drill->factors[row->nodes[i]] != NULL)
			nearest = row->nodes[i];
	if (nearest == NO_NODE)
		return false;
	row->fact_class = nearest == drill->top ? CONTRIBUTION_NODE : CONTRIBUTION_CHILD;
	row->factor = NumericGetDatum(drill->factors[nearest]);
	return true;
}

/* As much of the row as may be selected. COALESCE keeps it whole, whatever its columns' names. */
static const char *
readable_row(const Scope *facts)
{
	List *columns = NIL;
	ListCell *cell;

	if (pg_class_aclcheck(facts->relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return "COALESCE(fact.*)";
	foreach (cell, facts->column_names)
		if (pg_attribute_aclcheck(facts->relid, get_attnum(facts->relid, lfirst(cell)), GetUserId(),
								  ACL_SELECT) == ACLCHECK_OK)
			columns = lappend(columns, psprintf("fact.%s", quote_identifier(lfirst(cell))));
	return psprintf("(SELECT COALESCE(part.*) FROM (SELECT %s) part)", join_strings(columns, ", "));
}

/* The first fact with each distinct value counts 1, so that those too add up to the total. */
static const char *
shown_value(const Measure *measure)
{
	if (measure->aggregate != AGGREGATE_COUNT_DISTINCT)
		return "value OPERATOR(pg_catalog.*) factor";
	return "CASE WHEN value IS DISTINCT FROM NULL THEN (pg_catalog.row_number() "
		   "OVER (PARTITION BY value ORDER BY fact_class) OPERATOR(pg_catalog.=) 1)::integer::numeric END";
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
	drill = (Drill){classification_hierarchy(scan), selection->measure->measure};
	drill.top = hierarchy_find(drill.hierarchy, selection->node_id);
	if (drill.top == NO_NODE)
		selection_no_such_node(selection);
	find_factors(&drill);

	facts = classify_facts(scan, readable_row(drill.measure->facts), classify_contribution, &drill);
	return classification_finish(
		scan,
		psprintf(
			"SELECT CASE WHEN fact_class OPERATOR(pg_catalog.=) %d THEN 'node' ELSE 'child' END, "
			"%s, pg_catalog.to_jsonb(fact) FROM %s ORDER BY fact_class, 2 DESC NULLS LAST",
			CONTRIBUTION_NODE, shown_value(drill.measure), facts),
		columns);
}

SQL_FUNCTION(hierroll_drill);
Datum
hierroll_drill(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_drill, classification_next);
}
