/* Deparses an expression, after spelling out the constructs that cannot name their operator. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/plannodes.h"
#include "optimizer/optimizer.h"
#include "utils/ruleutils.h"

#include "argument/deparse.h"
#include "pg/guc.h"

/* NULLIF and IS DISTINCT FROM are OpExprs under another tag. */
static Expr *
as_comparison(const OpExpr *expr)
{
	return make_opclause(expr->opno, BOOLOID, false, linitial(expr->args), lsecond(expr->args),
						 InvalidOid, expr->inputcollid);
}

static Node *
spell_out_nullif(const NullIfExpr *expr)
{
	CaseExpr *result = makeNode(CaseExpr);
	CaseWhen *equal = makeNode(CaseWhen);

	equal->expr = as_comparison(expr);
	equal->result = (Expr *) makeNullConst(expr->opresulttype, -1, InvalidOid);
	result->casetype = expr->opresulttype;
	result->args = list_make1(equal);
	result->defresult = linitial(expr->args);
	return (Node *) result;
}

static Node *
spell_out_distinct(const DistinctExpr *expr)
{
	CoalesceExpr *same = makeNode(CoalesceExpr);
	List *null_tests = NIL;
	ListCell *cell;

	foreach (cell, expr->args)
	{
		NullTest *test = makeNode(NullTest);

		test->arg = lfirst(cell);
		test->nulltesttype = IS_NULL;
		null_tests = lappend(null_tests, test);
	}
	same->coalescetype = BOOLOID;
	same->args = list_make2(as_comparison(expr), make_andclause(null_tests));
	return (Node *) make_notclause((Expr *) same);
}

static Node *
insert_tested(Node *node, void *tested)
{
	if (node != NULL && IsA(node, CaseTestExpr))
		return tested;
	return expression_tree_mutator(node, insert_tested, tested);
}

/* Turns CASE x WHEN y into CASE WHEN x = y, if one of its operators is off the path. */
static void
spell_out_case(CaseExpr *expr)
{
	bool is_hidden = false;
	ListCell *cell;

	foreach (cell, expr->args)
	{
		const Expr *test = lfirst_node(CaseWhen, cell)->expr;

		if (!IsA(test, OpExpr))
			return;
		is_hidden |= !OperatorIsVisible(((OpExpr *) test)->opno);
	}
	if (!is_hidden)
		return;
	foreach (cell, expr->args)
	{
		List *operands = ((OpExpr *) lfirst_node(CaseWhen, cell)->expr)->args;

		linitial(operands) = insert_tested(linitial(operands), expr->arg);
	}
	expr->arg = NULL;
}

/* The long forms repeat an operand, so a volatile one stays as it is. */
static Node *
spell_out(Node *node, void *unused)
{
	if (node == NULL)
		return NULL;
	CHECK_FOR_INTERRUPTS();
	if (IsA(node, Query))
		return (Node *) query_tree_mutator((Query *) node, spell_out, NULL, 0);

	node = expression_tree_mutator(node, spell_out, NULL);
	if (IsA(node, CaseExpr) && ((CaseExpr *) node)->arg != NULL &&
		!contain_volatile_functions((Node *) ((CaseExpr *) node)->arg))
		spell_out_case((CaseExpr *) node);
	if ((IsA(node, NullIfExpr) || IsA(node, DistinctExpr)) &&
		!OperatorIsVisible(((OpExpr *) node)->opno) && !contain_volatile_functions(node))
		return IsA(node, NullIfExpr) ? spell_out_nullif((NullIfExpr *) node)
									 : spell_out_distinct((DistinctExpr *) node);
	return node;
}

char *
deparse_target(const Query *query, const char *alias)
{
	Node *tree = (Node *) linitial_node(TargetEntry, query->targetList)->expr;
	GucScope settings = guc_scope_begin();
	PlannedStmt *tables = makeNode(PlannedStmt);
	char *sql;

	/* Under other settings, a constant may not read back as the same value. */
	guc_set("DateStyle", "ISO");
	guc_set("extra_float_digits", "3");

	/* Unlike deparse_context_for, this also takes a table that is a subquery. */
	tables->rtable = query->rtable;
	sql = deparse_expression(spell_out(copyObject(tree), NULL),
							 deparse_context_for_plan_tree(tables, list_make1(pstrdup(alias))),
							 true, true);
	guc_scope_end(settings);
	return psprintf("(%s)", sql);
}
