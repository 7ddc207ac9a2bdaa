/*
 * The rows are read by an ordinary query, SELECT hierroll.fold_facts(token, columns) FROM rows, so
 * the planner decides on workers, and rights, policies and the snapshot are the executor's
 * business.
 *
 * The aggregate's SQL-level state holds no result. The leader spools a setup beforehand. Each
 * worker loads it at its first row, takes its share, and spools its result when its executor ends.
 * The leader takes its own share directly, and adds the workers' results afterwards. So a plan may
 * aggregate any number of times in one process, as it does for each partition or chunk.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "common/pg_prng.h"
#include "executor/executor.h"
#include "optimizer/cost.h"
#include "storage/sharedfileset.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/compat.h"
#include "pg/guc.h"
#include "pg/memory.h"
#include "pg/page_reader.h"
#include "pg/parallel_scan.h"
#include "pg/progress.h"
#include "pg/settings.h"

#define ROWS_PER_SHARED_COUNT 16384
#define FIRST_COLUMN_ARGUMENT 2 /* after the state and the token */
#define SEGMENT_PREFIX HIERROLL_VERSION " "
#define SETUP_FILE "setup"
#define RESULT_FILE "result%u"

struct ParallelScan
{
	BulkQuery query;
	const List *types;
	int32 token;
};

typedef struct SharedScan
{
	SharedFileSet files;
	pg_atomic_uint32 results;
	pg_atomic_uint64 rows;
	int32 token; /* tells our call of the aggregate from one in a user's expression */
	char work_name[NAMEDATALEN];
	int column_count;
	Oid column_types[FUNC_MAX_ARGS];
} SharedScan;

/* This process's part in the scan. */
typedef struct Share
{
	dsm_segment *segment;
	SharedScan *shared;
	MemoryContext context;
	const ScanWork *work;
	void *state;
	uint64 uncounted_rows;
} Share;

/* The state of one Agg node. */
typedef struct Aggregation
{
	Share *share;
	PageReader *pages;
	Datum values[FUNC_MAX_ARGS];
	bool nulls[FUNC_MAX_ARGS];
} Aggregation;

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
join_as_worker(Oid function)
{
	MemoryContext caller = MemoryContextSwitchTo(job_context_create(TopTransactionContext));
	Share *share = palloc0(sizeof(Share));
	Spool *spool;
	char *library;
	char *symbol;

	share->context = CurrentMemoryContext;
	share->segment = dsm_attach(leaders_segment());
	if (share->segment == NULL)
		raise_not_callable();
	dsm_pin_mapping(share->segment);
	share->shared = dsm_segment_address(share->segment);
	SharedFileSetAttach(&share->shared->files, share->segment);

	/* The library may lie at another address here than in the leader. */
	fmgr_symbol(function, &library, &symbol);
	share->work = load_external_function(library, share->shared->work_name, true, NULL);

	spool = spool_open(&share->shared->files.fs, SETUP_FILE);
	share->state = share->work->receive_setup(spool);
	spool_close(spool);
	MemoryContextSwitchTo(caller);
	return share;
}

static void
send_result(Datum argument)
{
	Share *share = (Share *) DatumGetPointer(argument);
	MemoryContext caller = MemoryContextSwitchTo(share->context);
	Spool *spool =
		spool_create(&share->shared->files.fs,
					 psprintf(RESULT_FILE, pg_atomic_fetch_add_u32(&share->shared->results, 1)));

	share->work->send_result(share->state, spool);
	spool_close(spool);
	MemoryContextSwitchTo(caller);
}

static bool
is_our_call(FunctionCallInfo fcinfo, const SharedScan *shared)
{
	return fcinfo->context != NULL && IsA(fcinfo->context, AggState) &&
		   PG_NARGS() == FIRST_COLUMN_ARGUMENT + shared->column_count &&
		   get_fn_expr_argtype(fcinfo->flinfo, 1) == INT4OID && !PG_ARGISNULL(1) &&
		   PG_GETARG_INT32(1) == shared->token;
}

/* Anyone can name the aggregate, even inside a fact's expression, so its arguments are checked. */
static Share *
find_share(FunctionCallInfo fcinfo)
{
	bool joins = IsParallelWorker() && current_share == NULL && hierroll_fold_segment[0] != '\0';
	Share *share = joins ? join_as_worker(fcinfo->flinfo->fn_oid) : current_share;

	if (share == NULL || !is_our_call(fcinfo, share->shared))
		raise_not_callable();
	for (int i = 0; i < share->shared->column_count; i++)
		check_type_unchanged(share->shared->column_types[i],
							 get_fn_expr_argtype(fcinfo->flinfo, FIRST_COLUMN_ARGUMENT + i));

	/* No plan node owns this context, so it is shut down once, after the last of them. */
	if (joins)
		RegisterExprContextCallback(CreateExprContext(((AggState *) fcinfo->context)->ss.ps.state),
									send_result, PointerGetDatum(share));
	return current_share = share;
}

/* Our query has no other aggregate, and no groups, so all the rows below the Agg are for us. */
static pg_noinline Aggregation *
begin_aggregating(FunctionCallInfo fcinfo)
{
	Share *share = find_share(fcinfo);
	const List *arguments = AggGetAggref(fcinfo)->args;
	List *columns = NIL;
	Aggregation *aggregation;
	MemoryContext lasting;
	MemoryContext caller;

	AggCheckCallContext(fcinfo, &lasting);
	caller = MemoryContextSwitchTo(lasting);
	for (int i = FIRST_COLUMN_ARGUMENT - 1; i < list_length(arguments); i++)
		columns = lappend(columns, list_nth_node(TargetEntry, arguments, i)->expr);
	aggregation = palloc(sizeof(Aggregation));
	aggregation->share = share;
	aggregation->pages = page_reader_create(outerPlanState(fcinfo->context), columns);
	MemoryContextSwitchTo(caller);
	return aggregation;
}

static inline void
take_rows(Share *share, const RowBatch *rows)
{
	share->work->take_rows(share->state, rows);
	share->uncounted_rows += rows->count;
	if (share->uncounted_rows < ROWS_PER_SHARED_COUNT)
		return;
	share->uncounted_rows -= ROWS_PER_SHARED_COUNT;
	progress_report(share->work->phase,
					pg_atomic_add_fetch_u64(&share->shared->rows, ROWS_PER_SHARED_COUNT));
}

SQL_FUNCTION(hierroll_fold_take);
Datum
hierroll_fold_take(PG_FUNCTION_ARGS)
{
	Aggregation *aggregation =
		PG_ARGISNULL(0) ? begin_aggregating(fcinfo) : (Aggregation *) PG_GETARG_POINTER(0);
	MemoryContext caller = MemoryContextSwitchTo(aggregation->share->context);
	RowBatch rows = {aggregation->values, aggregation->nulls, PG_NARGS() - FIRST_COLUMN_ARGUMENT,
					 1};

	for (int i = 0; i < rows.width; i++)
	{
		aggregation->values[i] = PG_GETARG_DATUM(FIRST_COLUMN_ARGUMENT + i);
		aggregation->nulls[i] = PG_ARGISNULL(FIRST_COLUMN_ARGUMENT + i);
	}
	take_rows(aggregation->share, &rows);
	if (page_reader_take_rest(aggregation->pages, &rows))
		take_rows(aggregation->share, &rows);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(aggregation);
}

/* The aggregate's serial and final function. The result goes by the spool, so this gives none. */
SQL_FUNCTION(hierroll_fold_hand_over);
Datum
hierroll_fold_hand_over(PG_FUNCTION_ARGS)
{
	PG_RETURN_NULL();
}

/* The aggregate's combine and deserial function, which have nothing to do. */
SQL_FUNCTION(hierroll_fold_nothing);
Datum
hierroll_fold_nothing(PG_FUNCTION_ARGS)
{
	PG_RETURN_NULL();
}

bool
parallel_scan_is_possible(int column_count)
{
	return max_parallel_workers_per_gather > 0 && !IsInParallelMode() &&
		   FIRST_COLUMN_ARGUMENT + column_count <= FUNC_MAX_ARGS;
}

ParallelScan *
parallel_scan_plan(const char *select, const List *types, const char *from,
				   const QueryInputs *inputs)
{
	ParallelScan *scan = palloc(sizeof(ParallelScan));
	int32 token = pg_prng_int32p(&pg_global_prng_state);

	Assert(parallel_scan_is_possible(list_length(types)));
	scan->query = bulk_query_plan(
		psprintf("SELECT hierroll.fold_facts(%d, %s) FROM %s", token, select, from), inputs);
	scan->types = types;
	scan->token = token;
	return scan->query.plan->parallelModeNeeded ? scan : NULL;
}

static void
send_setup(const ParallelScan *scan, const Share *share)
{
	SharedScan *shared = share->shared;
	Spool *spool = spool_create(&shared->files.fs, SETUP_FILE);
	ListCell *cell;

	pg_atomic_init_u32(&shared->results, 0);
	pg_atomic_init_u64(&shared->rows, 0);
	shared->token = scan->token;
	strlcpy(shared->work_name, share->work->name, sizeof(shared->work_name));
	shared->column_count = list_length(scan->types);
	foreach (cell, scan->types)
		shared->column_types[foreach_current_index(cell)] = lfirst_oid(cell);
	share->work->send_setup(share->state, spool);
	spool_close(spool);
}

static void
run_as_leader(Share *share, const BulkQuery *query)
{
	Share *outer = current_share;
	GucScope settings = guc_scope_begin();

	guc_set("hierroll.fold_segment",
			psprintf(SEGMENT_PREFIX "%u", dsm_segment_handle(share->segment)));
	PG_TRY();
	{
		current_share = share;
		bulk_query_run(query, NULL, NIL, NULL, NULL);
	}
	PG_FINALLY();
	{
		current_share = outer;
	}
	PG_END_TRY();
	guc_scope_end(settings);

	for (uint32 result = 0; result < pg_atomic_read_u32(&share->shared->results); result++)
	{
		Spool *spool = spool_open(&share->shared->files.fs, psprintf(RESULT_FILE, result));

		share->work->merge_result(share->state, spool);
		spool_close(spool);
	}
}

bool
parallel_scan_run(const ParallelScan *scan, const ScanWork *work, void *state)
{
	Share share = {.context = CurrentMemoryContext, .work = work, .state = state};

	share.segment = dsm_create(sizeof(SharedScan), DSM_CREATE_NULL_IF_MAXSEGMENTS);
	if (share.segment == NULL)
		return false;
	share.shared = dsm_segment_address(share.segment);
	SharedFileSetInit(&share.shared->files, share.segment);
	send_setup(scan, &share);
	run_as_leader(&share, &scan->query);
	dsm_detach(share.segment);
	return true;
}
