/* Lists the expressions that a hierarchy evaluates, and locks the tables that they read. */
#include "postgres.h"

#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"

#include "rollup/unplaced_rule.h"
#include "stored/sources.h"

static List *
append_if_given(List *expressions, SqlExpr *expression)
{
	return expression ? lappend(expressions, expression) : expressions;
}

/*
 * A path counts by what the user gave. The text of a date or an enum is not immutable, but only the
 * stored settings and the type itself decide it.
 */
static List *
append_links(List *expressions, const Measure *measure)
{
	for (int i = 0; i < list_length(measure->links); i++)
	{
		const PathForm *path = list_nth(measure->link_paths, i);

		expressions = list_concat(expressions, path ? path->given : list_nth(measure->links, i));
	}
	return expressions;
}

/* Those that are the path are left out, since it is listed anyway. */
static List *
append_link_to(List *expressions, const Measure *measure)
{
	for (int i = 0; i < list_length(measure->link_to); i++)
		if (list_nth(measure->link_paths, i) == NULL)
			expressions = list_concat(expressions, list_nth(measure->link_to, i));
	return expressions;
}

static List *
checked_measures(const StoredHierarchy *stored)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, stored->measures)
		if (((StoredMeasure *) lfirst(cell))->measure != NULL)
			measures = lappend(measures, ((StoredMeasure *) lfirst(cell))->measure);
	return measures;
}

/* These are over the edges if there are any, else over the nodes. */
static List *
parent_expressions(const StoredHierarchy *stored)
{
	List *expressions = list_copy(stored->shape->parent);
	ListCell *cell;

	if (stored->shape->validity != NULL)
		expressions = list_concat(expressions, stored->shape->validity->given);
	foreach (cell, checked_measures(stored))
		expressions = append_if_given(expressions, ((Measure *) lfirst(cell))->weight);
	return expressions;
}

List *
node_expressions(const StoredHierarchy *stored)
{
	const Shape *shape = stored->shape;
	List *expressions = list_concat_copy(shape->id_is_path ? NIL : shape->id, stored->details);
	ListCell *cell;

	if (shape->path_form != NULL)
		expressions = list_concat(expressions, shape->path_form->given);
	expressions = append_if_given(expressions, shape->node_filter);
	if (shape->order_by != NULL)
		expressions = list_concat(expressions, shape->order_by->keys);
	expressions = append_if_given(expressions, stored->label_text);
	foreach (cell, checked_measures(stored))
		expressions = append_link_to(expressions, lfirst(cell));
	return shape->edges ? expressions : list_concat(expressions, parent_expressions(stored));
}

List *
edge_expressions(const StoredHierarchy *stored)
{
	const Shape *shape = stored->shape;

	if (shape->edges == NULL)
		return NIL;
	return append_if_given(list_concat(parent_expressions(stored), shape->edge_child),
						   shape->edge_filter);
}

List *
fact_expressions(const Measure *measure)
{
	List *expressions = list_concat_copy(measure->fact_id, measure->group_by);

	if (measure->timing != NULL)
		expressions = list_concat(lappend(expressions, measure->timing->fact_time),
								  measure->timing->latest_per);
	if (measure->other_side != NULL)
		expressions = append_links(expressions, measure->other_side);
	expressions = append_if_given(expressions, measure->value);

	/* The clock is no obstacle, since a refresh notices when a row has begun or ended. */
	if (measure->filter_parts != NIL)
		expressions = list_concat(expressions, measure->filter_parts);
	else
		expressions = append_if_given(expressions, measure->fact_filter);
	return append_links(expressions, measure);
}

char *
scope_query(const Scope *scope, const List *expressions, const SqlExpr *filter)
{
	return psprintf("SELECT %s FROM %s%s", expression_list_sql(expressions), scope->from,
					where_clause(filter));
}

static bool
may_read(const Scope *scope, const List *expressions, Oid relid)
{
	const PlannedStmt *plan = query_plan(scope_query(scope, expressions, NULL), NULL);

	return plan->invalItems != NIL || list_member_oid(plan->relationOids, relid);
}

bool
attachment_may_read(const Shape *shape, const Measure *measure, Oid relid)
{
	return (!measure_links_to_id(shape, measure) &&
			may_read(shape->nodes, append_link_to(NIL, measure), relid)) ||
		   (measure->weight != NULL && may_read(shape->edges ? shape->edges : shape->nodes,
												list_make1(measure->weight), relid));
}

static void
refuse_policy(const StoredHierarchy *stored, Oid relid)
{
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("a row-level security policy could hide rows of table \"%s\" from hierarchy "
			   "\"%s\"",
			   get_rel_name(relid), stored->object->name),
		errdetail("The hierarchy is calculated with the rights of role \"%s\".",
				  GetUserNameFromId(GetUserId(), false)),
		errhint("Exempt that role from the policy or, to count only the rows that it can see, "
				"call hierroll.create_hierarchy with apply_policies => true and replace => true."));
}

typedef struct Locking
{
	const StoredHierarchy *stored;
	List *relids;
} Locking;

/* Walks a rewritten query, in which views are expanded and policies attached. */
static bool
lock_relations(Node *node, void *argument)
{
	Locking *locking = argument;

	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, lock_relations, argument, QTW_EXAMINE_RTES_BEFORE);
	if (IsA(node, RangeTblEntry))
	{
		const RangeTblEntry *entry = (RangeTblEntry *) node;

		if (entry->securityQuals != NIL && !locking->stored->apply_policies)
			refuse_policy(locking->stored, entry->relid);
		if (entry->rtekind == RTE_RELATION)
			locking->relids =
				list_concat(locking->relids,
							entry->inh ? find_all_inheritors(entry->relid, AccessShareLock, NULL)
									   : list_make1_oid(entry->relid));
		return false;
	}
	return expression_tree_walker(node, lock_relations, argument);
}

/* The filters are among the expressions anyway, and analyzing them twice takes time. */
static List *
scope_queries(const StoredHierarchy *stored, bool filtered)
{
	const Shape *shape = stored->shape;
	List *queries = list_make1(
		scope_query(shape->nodes, node_expressions(stored), filtered ? shape->node_filter : NULL));
	ListCell *cell;

	if (shape->edges != NULL)
		queries = lappend(queries, scope_query(shape->edges, edge_expressions(stored),
											   filtered ? shape->edge_filter : NULL));
	foreach (cell, checked_measures(stored))
	{
		const Measure *measure = lfirst(cell);

		queries = lappend(queries, scope_query(measure->facts, fact_expressions(measure),
											   filtered ? measure->fact_filter : NULL));
	}
	return queries;
}

List *
source_queries(const StoredHierarchy *stored)
{
	return scope_queries(stored, true);
}

List *
sources_lock(const StoredHierarchy *stored)
{
	GucScope settings = guc_scope_begin();
	Locking locking = {stored};
	ListCell *cell;

	/* With row_security off, the rewriter would raise its own error, with the wrong advice. */
	guc_set("row_security", "on");
	foreach (cell, scope_queries(stored, false))
		lock_relations((Node *) QueryRewrite(query_analyze(lfirst(cell), NULL)), &locking);
	guc_scope_end(settings);
	return locking.relids;
}

List *
sources_list(const StoredHierarchy *stored)
{
	StoredHierarchy lenient = *stored;

	lenient.apply_policies = true;
	return sources_lock(&lenient);
}
