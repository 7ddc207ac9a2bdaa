/* Runs a plan in the executor itself, since SPI would plan again and does not show the nodes. */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "nodes/makefuncs.h"
#include "tcop/utility.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/bulk_query.h"
#include "pg/compat.h"
#include "pg/page_reader.h"
#include "pg/progress.h"
#include "pg/snapshot.h"

typedef struct BatchReceiver
{
	DestReceiver base;
	BatchHandler handler;
	void *state;
	MemoryContext context;
	const char *phase;
	int width;
	PageReader *pages;
	uint64 rows;
	uint64 reported_rows;
} BatchReceiver;

BulkQuery
bulk_query_plan(const char *sql, const QueryInputs *inputs)
{
	PlannedStmt *plan = query_plan(sql, inputs);

	check_snapshot_covers(plan->relationOids);

	/* Most rows never reach the executor's expressions, and each worker would load the compiler. */
	plan->jitFlags = PGJIT_NONE;
	return (BulkQuery){sql, inputs, plan};
}

static bool
receive_row(TupleTableSlot *row, DestReceiver *self)
{
	BatchReceiver *receiver = (BatchReceiver *) self;
	MemoryContext executor_context = MemoryContextSwitchTo(receiver->context);
	RowBatch rows = {row->tts_values, row->tts_isnull, receiver->width, 1};

	slot_getsomeattrs(row, receiver->width);
	receiver->handler(receiver->state, &rows);
	receiver->rows++;
	if (page_reader_take_rest(receiver->pages, &rows))
	{
		receiver->handler(receiver->state, &rows);
		receiver->rows += rows.count;
	}
	if (receiver->rows - receiver->reported_rows >= ROWS_PER_PROGRESS_CHECK)
	{
		receiver->reported_rows += ROWS_PER_PROGRESS_CHECK;
		progress_report(receiver->phase, receiver->reported_rows);
	}
	MemoryContextSwitchTo(executor_context);
	return true;
}

static void
start_receiver(DestReceiver *self, int operation, TupleDesc columns)
{
}

static void
stop_receiver(DestReceiver *self)
{
}

static PageReader *
read_pages_of(const QueryDesc *running, const List *types)
{
	List *columns = NIL;

	check_column_types(types, running->tupDesc);
	for (int i = 0; i < list_length(types); i++)
		columns =
			lappend(columns, makeVar(OUTER_VAR, i + 1, list_nth_oid(types, i), -1, InvalidOid, 0));
	return page_reader_create(running->planstate, columns);
}

static void
name_statement(void *sql)
{
	errcontext("SQL statement \"%s\"", (const char *) sql);
}

void
bulk_query_run(const BulkQuery *query, const char *phase, const List *types, BatchHandler handler,
			   void *state)
{
	BatchReceiver receiver = {
		.base = {receive_row, start_receiver, stop_receiver, stop_receiver, DestTuplestore},
		.handler = handler,
		.state = state,
		.context = CurrentMemoryContext,
		.phase = phase,
		.width = list_length(types)};
	ErrorContextCallback context = {error_context_stack, name_statement,
									unconstify(char *, query->sql)};
	MemoryContext executor_context;
	QueryDesc *running;

	if (!CommandIsReadOnly(query->plan))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("nodes and facts cannot be read with a locking clause"),
				errhint("Leave out FOR UPDATE or FOR SHARE."));

	/* The executor's memory is under work_mem, and is no part of the caller's job. */
	executor_context =
		AllocSetContextCreate(CurTransactionContext, "hierroll query", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(executor_context);
	error_context_stack = &context;
	running = CreateQueryDesc(query->plan, query->sql, GetActiveSnapshot(), InvalidSnapshot,
							  handler ? &receiver.base : None_Receiver,
							  query->inputs ? query->inputs->params : NULL,
							  query_environment(query->inputs), 0);
	ExecutorStart(running, 0);
	if (handler != NULL)
		receiver.pages = read_pages_of(running, types);
	executor_run_to_end(running);
	ExecutorFinish(running);
	ExecutorEnd(running);
	FreeQueryDesc(running);
	error_context_stack = context.previous;
	MemoryContextSwitchTo(receiver.context);
	MemoryContextDelete(executor_context);
}
