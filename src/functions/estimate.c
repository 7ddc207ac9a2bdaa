/* Planner support: how many rows the set-returning functions will give. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "pg/call_argument.h"
#include "pg/compat.h"

/*
 * A named node is taken to have this share of the nodes below it. Most branches are small, and the
 * limit keeps a query on one from being compiled, which would take longer than running it.
 */
#define BRANCH_SHARE 0.1
#define MAX_BRANCH_NODES 1000

#define ASSUMED_PERIODS 12

typedef struct Estimate
{
	PlannerInfo *root;
	const List *arguments;
	Oid function;
	double nodes;
	double depth; /* as in a bushy tree */
} Estimate;

/* NULL unless the argument's value is known by now. */
static const Const *
known_value(const Estimate *estimate, const char *name)
{
	int position = argument_position(estimate->function, name);
	Node *argument;

	if (position < 0 || position >= list_length(estimate->arguments))
		return makeNullConst(UNKNOWNOID, -1, InvalidOid);
	argument = estimate_expression_value(estimate->root, list_nth(estimate->arguments, position));
	return IsA(argument, Const) ? (Const *) argument : NULL;
}

static bool
is_given(const Estimate *estimate, const char *name)
{
	const Const *value = known_value(estimate, name);

	return value == NULL || !value->constisnull;
}

static const char *
known_text(const Estimate *estimate, const char *name)
{
	const Const *value = known_value(estimate, name);

	return value && !value->constisnull ? TextDatumGetCString(value->constvalue) : NULL;
}

/* Statistics say something of a table's rows, so they are used only for one who may read it. */
static const Scope *
known_table(const Estimate *estimate, const char *name, const char *alias)
{
	const Const *value = known_value(estimate, name);
	bool missing = false;

	if (value == NULL || value->constisnull ||
		pg_class_aclcheck_ext(DatumGetObjectId(value->constvalue), GetUserId(), ACL_SELECT,
							  &missing) != ACLCHECK_OK)
		return NULL;
	return scope_create((RowSource){DatumGetObjectId(value->constvalue)}, alias, NULL);
}

static double
planned_rows(const Scope *scope, const char *columns, const char *filter_name, const char *filter)
{
	const char *where =
		where_clause(filter ? argument_condition(scope, filter_name, filter) : NULL);

	return query_plan(psprintf("SELECT %s FROM %s%s", columns, scope->from, where), NULL)
		->planTree->plan_rows;
}

static double
branch_nodes(const Estimate *estimate)
{
	return Min(estimate->nodes * BRANCH_SHARE, MAX_BRANCH_NODES);
}

/* The nodes that flatten and rollup give rows for. */
static double
shown_nodes(const Estimate *estimate)
{
	return is_given(estimate, "root") ? branch_nodes(estimate) : estimate->nodes;
}

static double
ancestry_rows(const Estimate *estimate)
{
	bool has_ancestor = is_given(estimate, "ancestor");

	if (is_given(estimate, "descendant"))
		return has_ancestor ? 1 : estimate->depth;
	return has_ancestor ? branch_nodes(estimate) : estimate->nodes * estimate->depth;
}

/*
 * Planning the facts also locks them before the statement takes its snapshot. So a call waits for a
 * table that is being reloaded, as a plain SELECT does, rather than fail to serialize.
 */
static double
rollup_rows(const Estimate *estimate)
{
	const char *group_by = known_text(estimate, "group_by");
	const char *filter = known_text(estimate, "fact_filter");
	const Scope *facts = known_table(estimate, "facts", "fact");
	double fact_rows = facts ? planned_rows(facts, "", "fact_filter", filter) : 0;
	double periods = is_given(estimate, "every") ? ASSUMED_PERIODS : 1;
	const List *groups;
	const char *distinct;

	if (facts == NULL || group_by == NULL)
		return shown_nodes(estimate) * periods;
	groups = argument_list(facts, "group_by", group_by);
	check_hashable(groups, "group_by");
	distinct = psprintf("DISTINCT %s", expression_list_sql(groups));
	return periods *
		   Min(shown_nodes(estimate) * planned_rows(facts, distinct, "fact_filter", filter),
			   estimate->depth * fact_rows * shown_nodes(estimate) / Max(estimate->nodes, 1));
}

static Datum
answer(Node *raw_request, double (*rows)(const Estimate *))
{
	SupportRequestRows *request = (SupportRequestRows *) raw_request;
	Estimate estimate;
	const Scope *nodes;

	if (!IsA(raw_request, SupportRequestRows) || !IsA(request->node, FuncExpr))
		PG_RETURN_POINTER(NULL);
	estimate = (Estimate){request->root, ((FuncExpr *) request->node)->args, request->funcid};
	nodes = known_table(&estimate, "nodes", "node");
	if (nodes == NULL)
		PG_RETURN_POINTER(NULL);

	estimate.nodes = planned_rows(nodes, "", "node_filter", known_text(&estimate, "node_filter"));
	estimate.depth = Max(log(Max(estimate.nodes, 1)), 1);
	request->rows = clamp_row_est(rows(&estimate));
	PG_RETURN_POINTER(request);
}

SQL_FUNCTION(hierroll_flatten_support);
Datum
hierroll_flatten_support(PG_FUNCTION_ARGS)
{
	return answer((Node *) PG_GETARG_POINTER(0), shown_nodes);
}

SQL_FUNCTION(hierroll_ancestry_support);
Datum
hierroll_ancestry_support(PG_FUNCTION_ARGS)
{
	return answer((Node *) PG_GETARG_POINTER(0), ancestry_rows);
}

SQL_FUNCTION(hierroll_rollup_support);
Datum
hierroll_rollup_support(PG_FUNCTION_ARGS)
{
	return answer((Node *) PG_GETARG_POINTER(0), rollup_rows);
}
