/*
 * A row trigger is not told which row is a statement's last. So the batch that a statement leaves
 * half full waits here, until the transaction reads the log, commits or prepares. No other
 * transaction could have seen it sooner.
 *
 * A batch must roll back exactly when its rows do. It is dropped if their subtransaction aborts.
 * If a deeper one has to log it, it is kept as well, to be logged again should that one abort.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "stored/incremental/log/pending_batches.h"

/* A batch takes about 2 kB. One statement has one for each partition that it writes to. */
#define MAX_UNWRITTEN_BATCHES 1024

typedef struct PendingBatch
{
	LogBatch batch;
	int level;		   /* the nesting level of the subtransaction that its rows belong to */
	int written_level; /* that of the deeper one which has logged it, or 0 */
} PendingBatch;

static List *pending;
static int begun_since_writing;
static bool is_committing;

/* Handles of an earlier generation are void, since their batches may be closed or freed. */
static uint64 generation = 1;

static void
free_batch(PendingBatch *waiting)
{
	pfree(waiting->batch.data.data);
	pfree(waiting);
	generation++;
}

static void
drop_written_batches(void)
{
	int kept = 0;
	ListCell *cell;

	foreach (cell, pending)
	{
		PendingBatch *waiting = lfirst(cell);

		if (waiting->written_level == waiting->level)
			free_batch(waiting);
		else
			lfirst(list_nth_cell(pending, kept++)) = waiting;
	}
	pending = list_truncate(pending, kept);
}

void
pending_batches_write(void)
{
	MemoryContext context;
	MemoryContext caller;
	ListCell *cell;

	if (pending == NIL)
		return;
	generation++;
	begun_since_writing = 0;
	context = AllocSetContextCreate(CurrentMemoryContext, "hierroll log", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	foreach (cell, pending)
	{
		PendingBatch *waiting = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (waiting->written_level != 0)
			continue;
		log_batch_write(&waiting->batch);
		waiting->written_level = GetCurrentTransactionNestLevel();
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	drop_written_batches();
}

static void
end_transaction(XactEvent event, void *argument)
{
	is_committing = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;
	if (pending == NIL)
		return;

	/* The extension may have been dropped since. Toasting needs a snapshot. */
	if (is_committing && change_log_exists())
	{
		PushActiveSnapshot(GetTransactionSnapshot());
		pending_batches_write();
		PopActiveSnapshot();
	}
	pending = NIL;
	begun_since_writing = 0;
	generation++;
}

static void
end_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
				   void *argument)
{
	int level = GetCurrentTransactionNestLevel();
	bool has_any = false;
	ListCell *cell;

	if (event != SUBXACT_EVENT_COMMIT_SUB && event != SUBXACT_EVENT_ABORT_SUB)
		return;
	foreach (cell, pending)
	{
		PendingBatch *waiting = lfirst(cell);

		has_any |= Max(waiting->level, waiting->written_level) >= level;
		if (event == SUBXACT_EVENT_COMMIT_SUB)
		{
			waiting->level = Min(waiting->level, level - 1);
			waiting->written_level = Min(waiting->written_level, level - 1);
		}
		else if (waiting->level >= level)
			waiting->written_level = waiting->level; /* nothing of it is left to write */
		else if (waiting->written_level >= level)
			waiting->written_level = 0;
	}
	if (has_any)
		drop_written_batches();
}

static LogBatch *
begin_batch(LogWriter writer)
{
	static bool has_callbacks;
	MemoryContext caller;
	PendingBatch *waiting;

	if (!has_callbacks)
	{
		RegisterXactCallback(end_transaction, NULL);
		RegisterSubXactCallback(end_subtransaction, NULL);
		has_callbacks = true;
	}
	if (begun_since_writing >= MAX_UNWRITTEN_BATCHES)
		pending_batches_write();
	begun_since_writing++;

	caller = MemoryContextSwitchTo(TopTransactionContext);
	waiting = palloc0(sizeof(PendingBatch));
	waiting->level = GetCurrentTransactionNestLevel();
	log_batch_init(&waiting->batch, writer);
	pending = lappend(pending, waiting);
	MemoryContextSwitchTo(caller);
	return &waiting->batch;
}

LogBatch *
pending_batch(BatchHandle *handle, LogWriter writer)
{
	/* Another extension may write to a table in its own callback, after ours. */
	if (is_committing)
		return NULL;
	if (handle->generation != generation)
	{
		handle->batch = begin_batch(writer);
		handle->generation = generation;
	}
	return handle->batch;
}
