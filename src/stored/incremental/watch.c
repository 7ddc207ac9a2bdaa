/* Works out which tables a hierarchy must watch, and which of their columns its expressions use. */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "stored/incremental/derived_nodes.h"
#include "stored/incremental/watch.h"
#include "stored/sources.h"

static Watch *
find_or_add(List **watches, const StoredObject *object, WatchRole role, Oid relid)
{
	Watch *watch;
	ListCell *cell;

	foreach (cell, *watches)
	{
		watch = lfirst(cell);
		if (watch->role == role && watch->relid == relid)
			return watch;
	}
	watch = palloc(sizeof(Watch));
	*watch = (Watch){.object = object, .role = role, .relid = relid};
	*watches = lappend(*watches, watch);
	return watch;
}

/*
 * We cannot use pull_varattnos, which must not be given a subquery. The columns inside one do not
 * matter here, since a subquery makes every refresh full.
 */
static bool
collect_columns(Node *node, void *argument)
{
	Bitmapset **used = argument;

	if (node == NULL)
		return false;
	if (!IsA(node, Var))
		return expression_tree_walker(node, collect_columns, used);
	Assert(((Var *) node)->varlevelsup == 0);
	if (((Var *) node)->varno == 1)
		*used =
			bms_add_member(*used, ((Var *) node)->varattno - FirstLowInvalidHeapAttributeNumber);
	return false;
}

static void
watch_source(List **watches, const StoredObject *object, WatchRole role, const Scope *scope,
			 const List *expressions)
{
	Watch *watch = find_or_add(watches, object, role, scope->relid);
	Bitmapset *used = NULL;
	ListCell *cell;

	find_or_add(watches, object, WATCH_TRUNCATE, scope->relid);
	watch->expressions = list_concat(watch->expressions, expressions);
	foreach (cell, watch->expressions)
		collect_columns((Node *) ((SqlExpr *) lfirst(cell))->query->targetList, &used);

	watch->columns = NIL;
	for (int member = -1; (member = bms_next_member(used, member)) >= 0;)
	{
		AttrNumber column = member + FirstLowInvalidHeapAttributeNumber;

		if (column > 0)
			watch->columns = lappend(watch->columns, get_attname(scope->relid, column, false));
		else
			watch->uses_more = true;
	}
	sort_strings(watch->columns);
}

List *
watches_list(const RefreshPlan *plan, const List *state_tables)
{
	const StoredHierarchy *stored = plan->stored;
	const Shape *shape = stored->shape;
	List *watches = NIL;
	ListCell *cell;

	watch_source(&watches, stored->object,
				 nodes_are_paths_of_facts(plan) ? WATCH_FACTS : WATCH_SHAPE, shape->nodes,
				 node_expressions(stored));
	if (shape->edges != NULL)
		watch_source(&watches, stored->object, WATCH_SHAPE, shape->edges, edge_expressions(stored));
	foreach (cell, plan->measures)
	{
		const Measure *measure = ((StoredMeasure *) lfirst(cell))->measure;

		watch_source(&watches, stored->object, WATCH_FACTS, measure->facts,
					 fact_expressions(measure));
	}
	foreach (cell, plan->tables)
	{
		const StoredTable *table = lfirst(cell);
		Watch *watch = find_or_add(&watches, stored->object, WATCH_STORED, table->relid);

		Assert(!table->is_private);
		watch->columns = owned_column_names(table->columns);
	}
	foreach (cell, state_tables)
		find_or_add(&watches, stored->object, WATCH_STATE_TABLE, lfirst_oid(cell));
	return watches;
}
