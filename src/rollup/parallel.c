/*
 * Folds facts in parallel workers. Each gets a copy of the link indexes, folds its share, and sends
 * its cells back.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "pg/parallel_scan.h"
#include "rollup/scan.h"

typedef struct Folding
{
	const Forest *forest;
	List *readers;
} Folding;

static void
take_facts(void *state, const RowBatch *rows)
{
	fact_readers_take(((Folding *) state)->readers, rows);
}

static void
send_readers(void *state, Spool *spool)
{
	const Folding *folding = state;
	int readers = list_length(folding->readers);
	List *known_indexes = NIL;
	ListCell *cell;

	forest_send(folding->forest, spool);
	spool_write(spool, &readers, sizeof(readers));
	foreach (cell, folding->readers)
		fact_reader_send(lfirst(cell), spool, &known_indexes);
}

static void *
receive_readers(Spool *spool)
{
	Folding *folding = palloc0(sizeof(Folding));
	List *known_indexes = NIL;
	int readers;

	folding->forest = forest_receive(spool);
	spool_read(spool, &readers, sizeof(readers));
	while (readers-- > 0)
		folding->readers =
			lappend(folding->readers, fact_reader_receive(folding->forest, spool, &known_indexes));
	fact_readers_join(folding->readers);
	return folding;
}

static void
send_cells(void *state, Spool *spool)
{
	ListCell *cell;

	foreach (cell, ((Folding *) state)->readers)
		fact_reader_send_result(lfirst(cell), spool);
}

static void
merge_cells(void *state, Spool *spool)
{
	ListCell *cell;

	foreach (cell, ((Folding *) state)->readers)
		fact_reader_merge_result(lfirst(cell), spool);
}

extern PGDLLEXPORT const ScanWork hierroll_folding_work;
const ScanWork hierroll_folding_work = {
	"hierroll_folding_work", "reading facts", take_facts, send_readers,
	receive_readers,		 send_cells,	  merge_cells};

static bool
could_divide(const FactScan *scan, const Plan *plan, const Forest *forest)
{
	if (!parallel_scan_is_possible(list_length(scan->select)))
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

bool
scan_in_parallel(const FactScan *scan, const Plan *plan, const Forest *forest)
{
	const ParallelScan *parallel;

	if (!could_divide(scan, plan, forest))
		return false;
	parallel =
		parallel_scan_plan(expression_list_sql(scan->select), expression_list_types(scan->select),
						   psprintf("%s%s", scan->facts->from, scan->where), scan->facts->inputs);
	return parallel != NULL &&
		   parallel_scan_run(parallel, &hierroll_folding_work, &(Folding){forest, scan->readers});
}
