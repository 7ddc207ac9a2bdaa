/* Replaces the hint of one kind of error, through an error context callback. */
#include "postgres.h"

#include "pg/advice.h"

static void
give_hint(void *argument)
{
	const Advice *advice = argument;

	if (geterrcode() == advice->sqlstate)
		errhint("%s", advice->hint);
}

void
advice_begin(Advice *advice, int sqlstate, const char *hint)
{
	*advice = (Advice){{error_context_stack, give_hint, advice}, sqlstate, hint};
	error_context_stack = &advice->callback;
}

void
advice_end(const Advice *advice)
{
	error_context_stack = advice->callback.previous;
}
