/*
 * By the time that the planner looks for ways to scan a table, it has merged the views, removed the
 * joins that nothing needs, and moved each condition down as far as it goes. We look on from there.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/excluded_value.h"
#include "pg/query.h"

typedef struct Question
{
	Oid relid;
	AttrNumber column;
	Datum value;
	set_rel_pathlist_hook_type next_hook;
	bool is_excluded; /* by every scan so far */
} Question;

static Question *asked;

static Node *
put_in_value(Node *node, void *argument)
{
	const RelOptInfo *scan = argument;
	const Var *column = (Var *) node;

	if (node != NULL && IsA(node, Var) && column->varno == scan->relid &&
		column->varattno == asked->column && column->vartype == TEXTOID)
		return (Node *) makeConst(TEXTOID, -1, column->varcollid, -1, asked->value, false, false);
	return expression_tree_mutator(node, put_in_value, argument);
}

static bool
scan_excludes_value(RelOptInfo *scan)
{
	ListCell *cell;

	foreach (cell, scan->baserestrictinfo)
	{
		Node *condition = (Node *) lfirst_node(RestrictInfo, cell)->clause;
		const Const *result = (Const *) eval_const_expressions(NULL, put_in_value(condition, scan));

		if (IsA(result, Const) && (result->constisnull || !DatumGetBool(result->constvalue)))
			return true;
	}
	return IS_DUMMY_REL(scan);
}

static void
look_at_scan(PlannerInfo *root, RelOptInfo *scan, Index number, RangeTblEntry *entry)
{
	if (asked->next_hook != NULL)
		asked->next_hook(root, scan, number, entry);
	if (entry->rtekind == RTE_RELATION && entry->relid == asked->relid)
		asked->is_excluded &= scan_excludes_value(scan);
}

bool
query_excludes_value(const char *sql, Oid relid, const char *column, const char *value)
{
	Question question = {relid, get_attnum(relid, column), CStringGetTextDatum(value),
						 set_rel_pathlist_hook, true};

	/* Planning may run a user's function, and that may call us. */
	if (asked != NULL)
		return false;
	asked = &question;
	set_rel_pathlist_hook = look_at_scan;
	PG_TRY();
	{
		query_plan(sql, NULL);
	}
	PG_FINALLY();
	{
		set_rel_pathlist_hook = question.next_hook;
		asked = NULL;
	}
	PG_END_TRY();
	return question.is_excluded;
}
