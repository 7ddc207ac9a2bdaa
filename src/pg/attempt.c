/* Runs work in a subtransaction, and catches its error. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "pg/attempt.h"

/* The work may set what `keep` points to. */
static ErrorData *
in_subtransaction(void (*work)(void *), void *argument, const bool *keep)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		work(argument);
		if (*keep)
			ReleaseCurrentSubTransaction();
		else
			RollbackAndReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error == NULL)
		return NULL;
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION ||
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_TRANSACTION_ROLLBACK)
		ReThrowError(error);
	return error;
}

ErrorData *
attempt(void (*work)(void *), void *argument)
{
	return in_subtransaction(work, argument, &(bool){true});
}

ErrorData *
attempt_and_undo(void (*work)(void *), void *argument)
{
	return in_subtransaction(work, argument, &(bool){false});
}

typedef struct UndoableWork
{
	bool (*work)(void *);
	void *argument;
	bool keep;
} UndoableWork;

static void
run_undoable(void *argument)
{
	UndoableWork *undoable = argument;

	undoable->keep = undoable->work(undoable->argument);
}

bool
keep_or_undo(bool (*work)(void *), void *argument)
{
	UndoableWork undoable = {work, argument};
	ErrorData *error = in_subtransaction(run_undoable, &undoable, &undoable.keep);

	if (error != NULL)
		ReThrowError(error);
	return undoable.keep;
}
