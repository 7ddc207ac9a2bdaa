/* Works out which tables a hierarchy must watch, and which of their columns its expressions use. */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "stored/incremental/measures/measure_state.h"
#include "stored/incremental/measures/state_table.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/watch/watch.h"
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
 * matter here, since a subquery rules tracking out.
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

/* The members are offset by FirstLowInvalidHeapAttributeNumber. */
static Bitmapset *
used_columns(const List *expressions)
{
	Bitmapset *used = NULL;
	ListCell *cell;

	foreach (cell, expressions)
		collect_columns((Node *) ((SqlExpr *) lfirst(cell))->query->targetList, &used);
	return used;
}

bool
expressions_use_more_than_columns(const List *expressions)
{
	int first = bms_next_member(used_columns(expressions), -1);

	return first >= 0 && first + FirstLowInvalidHeapAttributeNumber <= 0;
}

/* Returns the source's two watches. */
static List *
watch_source(List **watches, const StoredObject *object, WatchRole role, const Scope *scope,
			 const List *expressions)
{
	Watch *watch = find_or_add(watches, object, role, scope->relid);
	const Bitmapset *used = used_columns(expressions);

	for (int member = -FirstLowInvalidHeapAttributeNumber;
		 (member = bms_next_member(used, member)) >= 0;)
	{
		char *name = get_attname(scope->relid, member + FirstLowInvalidHeapAttributeNumber, false);

		watch->columns = append_unique_string(watch->columns, name);
	}
	sort_strings(watch->columns);
	return list_make2(watch, find_or_add(watches, object, WATCH_TRUNCATE, scope->relid));
}

/* Each measure repeats the id as its link_to, which must not make a new one look like a change. */
static void
add_node_expression(Watch *watch, SqlExpr *expression)
{
	ListCell *cell;

	foreach (cell, watch->node_expressions)
		if (equal(((SqlExpr *) lfirst(cell))->query->targetList, expression->query->targetList))
			return;
	watch->node_expressions = lappend(watch->node_expressions, expression);
}

static void
watch_nodes(List **watches, const StoredObject *object, WatchRole role, const Scope *scope,
			const List *expressions)
{
	List *both = watch_source(watches, object, role, scope, expressions);
	ListCell *cell;

	foreach (cell, both)
		((Watch *) lfirst(cell))->holds_nodes = true;
	foreach (cell, expressions)
		add_node_expression(linitial(both), lfirst(cell));
}

static void
watch_facts(List **watches, const StoredObject *object, const Measure *measure, int place)
{
	List *both =
		watch_source(watches, object, WATCH_FACTS, measure->facts, fact_expressions(measure));
	ListCell *cell;

	foreach (cell, both)
		((Watch *) lfirst(cell))->measures = lappend_int(((Watch *) lfirst(cell))->measures, place);
}

/* A state table is named after the table that shows its measures. */
static bool
is_stored_in(const Series *shown, const Watch *watch)
{
	if (watch->role == WATCH_STORED)
		return shown->table->relid == watch->relid;
	return state_table_namesake(shown->table) == watch->relid;
}

static Watch *
watch_own_table(List **watches, const RefreshPlan *plan, WatchRole role, Oid relid)
{
	Watch *watch = find_or_add(watches, plan->stored->object, role, relid);

	for (int place = 0; place < list_length(plan->measures); place++)
	{
		const Series *shown = list_nth(plan->series, place);

		if (is_stored_in(shown, watch) &&
			(role == WATCH_STORED || measure_needs_state_table(shown->measure)))
			watch->measures = lappend_int(watch->measures, place);
	}
	return watch;
}

List *
watches_list(const RefreshPlan *plan, const List *state_tables)
{
	const StoredHierarchy *stored = plan->stored;
	const Shape *shape = stored->shape;
	List *watches = NIL;
	ListCell *cell;

	watch_nodes(&watches, stored->object,
				nodes_are_paths_of_facts(plan) ? WATCH_FACTS : WATCH_SHAPE, shape->nodes,
				node_expressions(stored));
	if (shape->edges != NULL)
		watch_nodes(&watches, stored->object, WATCH_SHAPE, shape->edges, edge_expressions(stored));
	foreach (cell, plan->measures)
		watch_facts(&watches, stored->object, ((StoredMeasure *) lfirst(cell))->measure,
					foreach_current_index(cell));
	foreach (cell, plan->tables)
	{
		const StoredTable *table = lfirst(cell);

		Assert(!table->is_private);
		watch_own_table(&watches, plan, WATCH_STORED, table->relid)->columns =
			owned_column_names(table->columns);
	}
	foreach (cell, state_tables)
		watch_own_table(&watches, plan, WATCH_STATE_TABLE, lfirst_oid(cell));
	return watches;
}

bool
watch_is_needed(const Watch *watch, const char *const *reasons)
{
	ListCell *cell;

	foreach (cell, watch->measures)
		if (reasons[lfirst_int(cell)] == NULL)
			return true;
	return !watch_is_only_on_facts(watch);
}
