/* Waits for locks while holding as few as it can, and looks for deadlocks sooner than others do. */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/lsyscache.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"

#include "pg/attempt.h"
#include "pg/lock_retry.h"

/* Writers that keep taking the tables in both orders may never leave all of them free at once. */
#define MAX_TRIES 1000

typedef struct TableLock
{
	Oid relid;
	LOCKMODE mode;
} TableLock;

typedef struct Retry
{
	void (*work)(void *);
	void *argument;
	List *awaited;	   /* of TableLock: those refused so far, the latest first */
	TableLock refused; /* the lock that ended this try, if one did */
} Retry;

static Retry *running;

/*
 * PostgreSQL ends a deadlock by failing whoever finds it, and a process looks only once, after
 * deadlock_timeout. This has ours look at once, and again before any later waiter would.
 */
static TimeoutId
look_for_deadlocks(void)
{
	static TimeoutId timeout = MAX_TIMEOUTS;

	if (timeout == MAX_TIMEOUTS)
		timeout = RegisterTimeout(USER_TIMEOUT, CheckDeadLockAlert);
	enable_timeout_every(timeout, TimestampTzPlusMilliseconds(GetCurrentTimestamp(), 2),
						 Max(DeadlockTimeout / 4, 1));
	return timeout;
}

static void
lock_and_work(void *argument)
{
	Retry *retry = argument;
	ListCell *cell;

	retry->refused = (TableLock){0};
	foreach (cell, retry->awaited)
	{
		const TableLock *lock = lfirst(cell);

		/* Another order cannot help with a deadlock over the first lock. */
		if (foreach_current_index(cell) > 0)
			retry->refused = *lock;
		look_for_deadlocks();
		LockRelationOid(lock->relid, lock->mode);
	}
	retry->refused = (TableLock){0};
	retry->work(retry->argument);
}

/* Returns the error that ended the try, by when its locks are free again, or NULL. */
static ErrorData *
try_once(Retry *retry)
{
	MemoryContext context = CurrentMemoryContext;
	TimeoutId timeout = look_for_deadlocks();
	ErrorData *volatile error = NULL;

	running = retry;
	PG_TRY();
	{
		error = attempt(lock_and_work, retry);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	running = NULL;
	disable_timeout(timeout, false);
	return error;
}

static void
await_refused_first(Retry *retry)
{
	TableLock *first = palloc(sizeof(TableLock));
	ListCell *cell;

	*first = retry->refused;
	foreach (cell, retry->awaited)
	{
		const TableLock *lock = lfirst(cell);

		if (lock->relid != first->relid)
			continue;
		first->mode = Max(first->mode, lock->mode);
		retry->awaited = foreach_delete_current(retry->awaited, cell);
	}
	retry->awaited = lcons(first, retry->awaited);
}

void
retry_until_locked(void (*work)(void *), void *argument)
{
	Retry retry = {work, argument};
	ErrorData *error;

	if (running != NULL)
	{
		work(argument);
		return;
	}
	for (int tries = 1; (error = try_once(&retry)) != NULL; tries++)
	{
		if (!OidIsValid(retry.refused.relid) || tries == MAX_TRIES ||
			ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_TRANSACTION_ROLLBACK)
			ReThrowError(error);
		await_refused_first(&retry);
		CHECK_FOR_INTERRUPTS();
	}
}

void
lock_without_waiting(Oid relid, LOCKMODE mode)
{
	if (ConditionalLockRelationOid(relid, mode))
		return;
	if (running != NULL)
		running->refused = (TableLock){relid, mode};

	/* No attempt within the work may catch this, and none catches a serialization failure. */
	ereport(ERROR,
			errcode(running ? ERRCODE_T_R_SERIALIZATION_FAILURE : ERRCODE_LOCK_NOT_AVAILABLE),
			errmsg("could not obtain lock on table \"%s\"", get_rel_name(relid)),
			errhint("Try again when it has fewer writers."));
}
