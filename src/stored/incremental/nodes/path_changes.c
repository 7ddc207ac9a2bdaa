/* Nets the changed rows by what they say of their nodes, and looks for other rows that say it. */
#include "postgres.h"

#include "stored/incremental/nodes/node_statements.h"
#include "stored/incremental/nodes/path_changes.h"
#include "stored/incremental/nodes/path_set.h"
#include "stored/incremental/nodes/stored_nodes.h"
#include "stored/sources.h"

typedef struct Sieve
{
	RowCounts *statements;
	int64 *present; /* for each statement, how many of the rows that were looked at make it */
	RowStore *kept;
} Sieve;

static void
count_present_row(TupleTableSlot *row, void *argument)
{
	Sieve *sieve = argument;
	int32 number = row_counts_find(sieve->statements, row, 0);

	if (number != NO_KEY)
		sieve->present[number]++;
}

/* The row has its statement after its own columns. */
static void
keep_if_telling(TupleTableSlot *row, void *argument)
{
	Sieve *sieve = argument;
	int32 number = row_counts_find(sieve->statements, row, sieve->kept->columns->natts);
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
	sieve.present = new_zeroed_array(int64, sieve.statements->rows->keys.count + 1);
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

/* A FROM item with each spelling of a path whose number of rows has changed in that direction. */
static char *
changed_paths(const Shape *shape, const TableChanges *nodes, const char *direction)
{
	return psprintf("(SELECT %1$s AS id, CAST(%1$s AS pg_catalog.text) COLLATE pg_catalog.\"C\" "
					"AS spelling FROM %2$s node%3$s GROUP BY 1, 2 "
					"HAVING pg_catalog.sum(" CHANGE_COUNT ") OPERATOR(pg_catalog.%4$s) 0) changed",
					shape->shown_id.sql, nodes->rows->name, where_clause(shape->node_filter),
					direction);
}

/*
 * A further row changes nothing if it spells its node as the node table does. The first row of an
 * added node also decides how the nodes above it are spelled, so those must agree with it.
 */
static char *
new_paths_query(const RefreshPlan *plan, const TableChanges *nodes)
{
	const Shape *shape = plan->stored->shape;

	return psprintf(
		"SELECT FROM %s LEFT JOIN LATERAL (%s) stored ON true "
		"WHERE (CAST(node_id AS pg_catalog.text) OPERATOR(pg_catalog.=) spelling COLLATE pg_catalog.\"C\" "
		"AND (is_leaf OR NOT EXISTS (SELECT FROM pg_catalog.unnest(ancestors) above WHERE NOT "
		"pg_catalog.starts_with(spelling COLLATE pg_catalog.\"C\", CAST(above AS pg_catalog.text))))) "
		"IS NOT TRUE LIMIT 1",
		changed_paths(shape, nodes, ">"),
		stored_node_query(plan, "node_id, is_leaf, ancestors", "changed.id"));
}

/* The log cannot tell whether a path that lost a row has another. */
bool
paths_may_have_changed(const RefreshPlan *plan, const Changes *changes, const TableChanges *nodes)
{
	return query_count(new_paths_query(plan, nodes), &changes->inputs) > 0 ||
		   query_count(
			   psprintf("SELECT FROM %s LIMIT 1", changed_paths(plan->stored->shape, nodes, "<")),
			   &changes->inputs) > 0;
}
