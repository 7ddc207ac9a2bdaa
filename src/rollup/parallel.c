/*
 * Folds facts in parallel workers.
 *
 * The facts are read by an ordinary query, SELECT hierroll.fold_facts(columns) FROM facts, so the
 * planner decides on workers, and rights, policies and the snapshot are the executor's business.
 *
 * The aggregate's SQL-level state is a dummy. The leader spools its link indexes beforehand. Each
 * worker loads them at its first row, folds its share, and spools its cells when it is asked for
 * its state. The leader folds its own share directly, and adds the workers' cells afterwards.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "optimizer/cost.h"
#include "storage/sharedfileset.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/compat.h"
#include "pg/guc.h"
#include "pg/progress.h"
#include "pg/settings.h"
#include "rollup/scan.h"

#define ROWS_PER_SHARED_COUNT 16384
#define SEGMENT_PREFIX HIERROLL_VERSION " "
#define SETUP_FILE "setup"
#define RESULT_FILE "result%u"

typedef struct SharedScan
{
	SharedFileSet files;
	pg_atomic_uint32 results;
	pg_atomic_uint64 rows;
	int column_count;
	Oid column_types[FUNC_MAX_ARGS];
} SharedScan;

/* This process's part in the scan. */
typedef struct Share
{
	dsm_segment *segment;
	SharedScan *shared;
	MemoryContext context;
	List *readers;
	bool begun;
	uint64 rows;
	Datum values[FUNC_MAX_ARGS];
	bool nulls[FUNC_MAX_ARGS];
} Share;

static Share *current_share = NULL;

static NORETURN void
raise_not_callable(void)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("hierroll.fold_facts is for internal use"), errhint("Call hierroll.rollup."));
}

/* A worker loads the library that is installed now, which may be newer than its leader's. */
static dsm_handle
leaders_segment(void)
{
	if (strncmp(hierroll_fold_segment, SEGMENT_PREFIX, strlen(SEGMENT_PREFIX)) != 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"the library of extension \"hierroll\" has been replaced since this session loaded it"),
			errhint(
				"Connect again, and run ALTER EXTENSION hierroll UPDATE unless that has been done."));
	return strtoul(hierroll_fold_segment + strlen(SEGMENT_PREFIX), NULL, 10);
}

/* A worker serves one query and then exits, which frees all this. */
static Share *
join_as_worker(void)
{
	MemoryContext caller = MemoryContextSwitchTo(job_context_create(TopTransactionContext));
	Share *share = palloc0(sizeof(Share));
	List *known_indexes = NIL;
	const Forest *forest;
	Spool *spool;
	int readers;

	share->context = CurrentMemoryContext;
	share->segment = dsm_attach(leaders_segment());
	if (share->segment == NULL)
		raise_not_callable();
	dsm_pin_mapping(share->segment);
	share->shared = dsm_segment_address(share->segment);
	SharedFileSetAttach(&share->shared->files, share->segment);

	spool = spool_open(&share->shared->files.fs, SETUP_FILE);
	forest = forest_receive(spool);
	spool_read(spool, &readers, sizeof(readers));
	while (readers-- > 0)
		share->readers =
			lappend(share->readers, fact_reader_receive(forest, spool, &known_indexes));
	spool_close(spool);
	MemoryContextSwitchTo(caller);
	return share;
}

/* Anyone can name the aggregate, even inside a fact's expression, so its arguments are checked. */
static pg_noinline Share *
begin_share(FunctionCallInfo fcinfo)
{
	if (IsParallelWorker() && current_share == NULL && hierroll_fold_segment[0] != '\0')
		current_share = join_as_worker();
	if (current_share == NULL || current_share->begun ||
		PG_NARGS() - 1 != current_share->shared->column_count)
		raise_not_callable();
	for (int i = 1; i < PG_NARGS(); i++)
		check_type_unchanged(current_share->shared->column_types[i - 1],
							 get_fn_expr_argtype(fcinfo->flinfo, i));
	current_share->begun = true;
	return current_share;
}

SQL_FUNCTION(hierroll_fold_take);
Datum
hierroll_fold_take(PG_FUNCTION_ARGS)
{
	Share *share = PG_ARGISNULL(0) ? begin_share(fcinfo) : (Share *) PG_GETARG_POINTER(0);
	MemoryContext caller = MemoryContextSwitchTo(share->context);
	int count = PG_NARGS() - 1;
	ListCell *cell;

	for (int i = 0; i < count; i++)
	{
		share->values[i] = PG_GETARG_DATUM(i + 1);
		share->nulls[i] = PG_ARGISNULL(i + 1);
	}
	foreach (cell, share->readers)
		fact_reader_take(lfirst(cell), share->values, share->nulls);
	if (++share->rows % ROWS_PER_SHARED_COUNT == 0)
		progress_report("reading facts",
						pg_atomic_add_fetch_u64(&share->shared->rows, ROWS_PER_SHARED_COUNT));
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(share);
}

/* The aggregate's serial and final function. It is strict, so a process without rows skips it. */
SQL_FUNCTION(hierroll_fold_hand_over);
Datum
hierroll_fold_hand_over(PG_FUNCTION_ARGS)
{
	Share *share = (Share *) PG_GETARG_POINTER(0);

	if (IsParallelWorker())
	{
		MemoryContext caller = MemoryContextSwitchTo(share->context);
		Spool *spool = spool_create(
			&share->shared->files.fs,
			psprintf(RESULT_FILE, pg_atomic_fetch_add_u32(&share->shared->results, 1)));
		ListCell *cell;

		foreach (cell, share->readers)
			fact_reader_send_result(lfirst(cell), spool);
		spool_close(spool);
		share->readers = NIL;
		MemoryContextSwitchTo(caller);
	}
	PG_RETURN_NULL();
}

/* The aggregate's combine and deserial function, which have nothing to do. */
SQL_FUNCTION(hierroll_fold_nothing);
Datum
hierroll_fold_nothing(PG_FUNCTION_ARGS)
{
	PG_RETURN_NULL();
}

static bool
could_divide(const FactScan *scan, const Forest *forest)
{
	ListCell *cell;

	if (max_parallel_workers_per_gather == 0 || IsInParallelMode() ||
		list_length(scan->select) >= FUNC_MAX_ARGS)
		return false;
	foreach (cell, scan->readers)
		if (!fact_reader_is_divisible(lfirst(cell)))
			return false;

	/* With fewer facts than nodes, copying the nodes to a worker costs more than it saves. */
	if (scan->plan->plan_rows >= forest->count)
		return true;

	/* Rows that a filter drops have to be read too, so they count. */
	return scan->where[0] != '\0' &&
		   query_plan(psprintf("SELECT FROM %s", scan->facts->from), scan->facts->inputs)
				   ->planTree->plan_rows >= forest->count;
}

static void
send_setup(const FactScan *scan, const Forest *forest, SharedScan *shared)
{
	Spool *spool = spool_create(&shared->files.fs, SETUP_FILE);
	int readers = list_length(scan->readers);
	List *known_indexes = NIL;
	ListCell *cell;

	pg_atomic_init_u32(&shared->results, 0);
	pg_atomic_init_u64(&shared->rows, 0);
	shared->column_count = list_length(scan->select);
	foreach (cell, expression_list_types(scan->select))
		shared->column_types[foreach_current_index(cell)] = lfirst_oid(cell);

	forest_send(forest, spool);
	spool_write(spool, &readers, sizeof(readers));
	foreach (cell, scan->readers)
		fact_reader_send(lfirst(cell), spool, &known_indexes);
	spool_close(spool);
}

static void
run_as_leader(Share *share, const char *sql, const QueryInputs *inputs)
{
	Share *outer = current_share;

	guc_set("hierroll.fold_segment",
			psprintf(SEGMENT_PREFIX "%u", dsm_segment_handle(share->segment)));
	PG_TRY();
	{
		current_share = share;
		query_read(sql, inputs, NULL, NULL, NULL);
	}
	PG_FINALLY();
	{
		current_share = outer;
	}
	PG_END_TRY();

	for (uint32 result = 0; result < pg_atomic_read_u32(&share->shared->results); result++)
	{
		Spool *spool = spool_open(&share->shared->files.fs, psprintf(RESULT_FILE, result));
		ListCell *cell;

		foreach (cell, share->readers)
			fact_reader_merge_result(lfirst(cell), spool);
		spool_close(spool);
	}
}

bool
scan_in_parallel(const FactScan *scan, const Forest *forest)
{
	Share share = {.context = CurrentMemoryContext, .readers = scan->readers};
	const char *sql;
	GucScope settings;

	if (!could_divide(scan, forest))
		return false;
	sql =
		fact_scan_sql(scan, psprintf("hierroll.fold_facts(%s)", expression_list_sql(scan->select)));

	/* Each process must aggregate once, not once for each partition. */
	settings = guc_scope_begin();
	guc_set("enable_partitionwise_aggregate", "off");
	if (query_plan(sql, scan->facts->inputs)->parallelModeNeeded)
		share.segment = dsm_create(sizeof(SharedScan), DSM_CREATE_NULL_IF_MAXSEGMENTS);

	if (share.segment != NULL)
	{
		share.shared = dsm_segment_address(share.segment);
		SharedFileSetInit(&share.shared->files, share.segment);
		send_setup(scan, forest, share.shared);
		run_as_leader(&share, sql, scan->facts->inputs);
		dsm_detach(share.segment);
	}
	guc_scope_end(settings);
	return share.segment != NULL;
}
