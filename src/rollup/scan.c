/* Plans the query for a pass over the facts, and runs it in workers where they pay. */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "rollup/scan.h"

static bool
could_divide(const FactScan *scan, const Plan *plan, const Forest *forest)
{
	if (scan->is_local || !parallel_scan_is_possible(list_length(scan->select)))
		return false;

	/* A small scan is spared a second planning, which could not choose workers. */
	if (plan->total_cost + plan->plan_rows * cpu_operator_cost < parallel_setup_cost)
		return false;

	/* With fewer facts than nodes, copying the nodes to a worker costs more than it saves. */
	if (plan->plan_rows >= forest->count)
		return true;

	/* Rows that a filter drops have to be read too, so they count. */
	return scan->where[0] != '\0' &&
		   query_plan(psprintf("SELECT FROM %s", scan->facts->from), scan->facts->inputs)
				   ->planTree->plan_rows >= forest->count;
}

void
fact_scan_run(const FactScan *scan, const Forest *forest, const ScanWork *work, void *state)
{
	const char *select = expression_list_sql(scan->select);
	const List *types = expression_list_types(scan->select);
	const char *from = psprintf("%s%s", scan->facts->from, scan->where);
	BulkQuery query =
		bulk_query_plan(psprintf("SELECT %s FROM %s", select, from), scan->facts->inputs);
	const ParallelScan *parallel = NULL;

	if (could_divide(scan, query.plan->planTree, forest))
		parallel = parallel_scan_plan(select, types, from, scan->facts->inputs);
	if (parallel == NULL || !parallel_scan_run(parallel, work, state))
		bulk_query_run(&query, work->phase, types, work->take_rows, state);
}
