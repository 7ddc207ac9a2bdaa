/* Nets the changed rows by what they say of their nodes, and looks for other rows that say it. */
#include "postgres.h"

#include "stored/incremental/node_statements.h"
#include "stored/incremental/path_changes.h"
#include "stored/incremental/path_set.h"
#include "stored/sources.h"

typedef struct Sieve
{
	Statements *statements;
	int64 *present; /* for each statement, how many of the rows that were looked at make it */
	RowStore *kept;
} Sieve;

static void
count_present_row(TupleTableSlot *row, void *argument)
{
	Sieve *sieve = argument;
	int32 number = statements_find(sieve->statements, row, 0);

	if (number != NO_KEY)
		sieve->present[number]++;
}

/* The row has its statement after its own columns. */
static void
keep_if_telling(TupleTableSlot *row, void *argument)
{
	Sieve *sieve = argument;
	int32 number = statements_find(sieve->statements, row, sieve->kept->columns->natts);
	int64 net = sieve->statements->counts[number];

	if (net != 0 && sieve->present[number] <= Max(net, 0))
		rowstore_add(sieve->kept, row->tts_values, row->tts_isnull);
}

const TableChanges *
path_changes_that_tell(const RefreshPlan *plan, Changes *changes, const TableChanges *nodes)
{
	const Shape *shape = plan->stored->shape;
	List *expressions = node_expressions(plan->stored);
	const char *columns = expression_list_sql(expressions);
	const PathSet *paths = path_set_create(shape, changes, nodes);
	TableChanges *telling = palloc(sizeof(TableChanges));
	List *changed = NIL;
	Sieve sieve;
	ListCell *cell;

	foreach (cell, paths->entries)
		if (path_has_changed(lfirst(cell)))
			changed = lappend(changed, lfirst(cell));

	sieve.statements = statements_net(shape, changes, nodes, expressions);
	sieve.present = new_zeroed_array(int64, sieve.statements->distinct->keys.count + 1);
	sieve.kept = changes_new_rows(changes, nodes->rows->columns);
	query_read(path_rows_sql(shape, path_set_offer(paths, changed), columns, true),
			   &changes->inputs, "reading the rows concerned", count_present_row, &sieve);
	query_read(psprintf("SELECT *, %s FROM %s %s%s", columns, nodes->rows->name,
						shape->nodes->alias, where_clause(shape->node_filter)),
			   &changes->inputs, NULL, keep_if_telling, &sieve);
	changes_offer(changes, sieve.kept);

	*telling = (TableChanges){nodes->watch, .rows = sieve.kept};
	return telling;
}
