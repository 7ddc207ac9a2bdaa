/* Rewrites the error for a value that no page or index takes, with ways to shorten it. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/long_values.h"

static bool
can_be_long(const OwnedColumn *column)
{
	return get_typlen(column->type) < 0;
}

static char *
shortening_hint(const StoredTable *table)
{
	List *shortened = NIL;
	List *ways = NIL;
	ListCell *cell;

	for_each_from (cell, table->columns, table->compared)
	{
		const OwnedColumn *group = lfirst(cell);

		if (can_be_long(group))
			shortened =
				lappend(shortened, psprintf("left(%1$s::text, 40) || md5(%1$s::text) AS %1$s",
											quote_identifier(group->name)));
	}
	if (shortened != NIL)
		ways = lappend(ways, psprintf("If it is a group, replace the measure with a shorter one in "
									  "\"group_by\", as in: %s.",
									  join_strings(shortened, ", ")));
	if (can_be_long(linitial(table->columns)))
		ways = lappend(ways, "If it is an id, replace the hierarchy and its measures with md5() "
							 "around \"id\", \"parent\" and \"links\".");
	ways = lappend(ways, "If the index is one that you added, drop it, or shorten \"label\" or "
						 "\"attributes\".");
	return join_strings(ways, " ");
}

/* PostgreSQL's own message names at most the index. */
uint64
explain_long_values(const StoredTable *table, uint64 (*write)(void *), void *argument)
{
	MemoryContext context = CurrentMemoryContext;
	char *name = quote_relation(table->relid);
	char *hint = shortening_hint(table);
	volatile uint64 rows = 0;

	PG_TRY();
	{
		rows = write(argument);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		if (error->sqlerrcode != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
			PG_RE_THROW();
		FlushErrorState();
		error->detail = psprintf("The cause is: %s.", error->message);
		error->message = psprintf("a value is too long for table %s or one of its indexes", name);
		error->hint = hint;
		ReThrowError(error);
	}
	PG_END_TRY();
	return rows;
}
