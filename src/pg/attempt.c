/* Runs work in a subtransaction, and catches its error. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "pg/attempt.h"

static ErrorData *
in_subtransaction(void (*work)(void *), void *argument, void (*finish)(void))
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		work(argument);
		finish();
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
	return in_subtransaction(work, argument, ReleaseCurrentSubTransaction);
}

ErrorData *
attempt_and_undo(void (*work)(void *), void *argument)
{
	return in_subtransaction(work, argument, RollbackAndReleaseCurrentSubTransaction);
}
