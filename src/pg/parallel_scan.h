/* Hands the rows of a query to C code in each parallel worker, and gathers the results. */
#ifndef HIERROLL_PG_PARALLEL_SCAN_H
#define HIERROLL_PG_PARALLEL_SCAN_H

#include "pg/bulk_query.h"
#include "pg/spool.h"

/* Each of these runs in the context that the state was made in. */
typedef struct ScanWork
{
	const char *name; /* of the variable, which must be PGDLLEXPORT for a worker to find it */
	const char *phase;
	BatchHandler take_rows;

	/* The leader sends the setup, from which each worker makes a state of its own. */
	void (*send_setup)(void *state, Spool *spool);
	void *(*receive_setup)(Spool *spool);

	/* Each worker sends a result, which the leader adds to its state. */
	void (*send_result)(void *state, Spool *spool);
	void (*merge_result)(void *state, Spool *spool);
} ScanWork;

typedef struct ParallelScan ParallelScan;

/* Whether a scan of that many columns could have workers at all. */
extern bool parallel_scan_is_possible(int column_count);

/*
 * Returns NULL unless the planner would use workers. `types` has the base type of each item of
 * `select`, and `from` is all that follows FROM.
 */
extern ParallelScan *parallel_scan_plan(const char *select, const List *types, const char *from,
										const QueryInputs *inputs);

/* Returns false, having read nothing, if there is no shared memory to be had. */
extern bool parallel_scan_run(const ParallelScan *scan, const ScanWork *work, void *state);

#endif
