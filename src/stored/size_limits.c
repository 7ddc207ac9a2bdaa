/* Counts the ancestors that a node table would hold, and explains a value that no index takes. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "forest/walk.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "pg/settings.h"
#include "pg/strings.h"
#include "stored/size_limits.h"

/* A table that grows no faster than its source is never refused, however large. */
#define FREE_ANCESTORS 200

/* A node with one parent has one ancestor more than the parent, so only the others need a walk. */
static bool
has_more_ancestors(const Forest *forest, int64 limit)
{
	int32 *order = forest_by_rank(forest);
	int32 *counts = new_array(int32, forest->count);
	Walk *walk = forest->parents ? walk_create_upward(forest) : NULL;
	int64 total = 0;

	for (int32 i = 0; i < forest->count && total <= limit; i++)
	{
		int32 node = order[i];
		const int32 *parents;
		int count = forest_parents(forest, node, &parents);

		CHECK_FOR_INTERRUPTS();
		if (count > 1)
			counts[node] = walk_from(walk, node) - 1;
		else
			counts[node] = count == 1 ? counts[parents[0]] + 1 : 0;
		total += counts[node];
	}
	return total > limit;
}

void
check_ancestor_count(const Forest *forest)
{
	MemoryContext context;
	MemoryContext caller;

	if (forest->parents == NULL && forest->max_depth <= FREE_ANCESTORS)
		return;
	context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll ancestors", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	if (has_more_ancestors(forest, (int64) forest->count * FREE_ANCESTORS + hierroll_max_ancestors))
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the hierarchy has more ancestors to store than hierroll.max_ancestors"),
			errdetail(
				"Each of its %d nodes lists all its ancestors, and the limit is %d beyond %d for each node.",
				forest->count, hierroll_max_ancestors, FREE_ANCESTORS),
			errhint(
				"Raise hierroll.max_ancestors for the role that refreshes, or use hierroll.rollup, which stores none."));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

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
