/* A window function for a value that depends on its own value in the previous row. */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "windowapi.h"

#include "pg/compat.h"
#include "pg/query.h"

/* The arguments are the expression, its $1 in the first row of a partition, $2, $3, ... */
#define FIRST_PARAMETER 1

typedef struct Recurrence
{
	ExprState *expression;
	ExprContext *context;
	ParamListInfo params;
	ParamExternData previous; /* our own copy */
	int16 length;
	bool by_value;
} Recurrence;

static Expr *
parse_step(const char *text, const QueryInputs *inputs)
{
	Query *query = query_analyze(psprintf("SELECT %s", text), inputs);
	Expr *expression = list_length(query->targetList) == 1
						   ? linitial_node(TargetEntry, query->targetList)->expr
						   : NULL;

	if (query->commandType != CMD_SELECT || expression == NULL || query->rtable != NIL ||
		query->hasAggs || query->hasWindowFuncs || query->hasTargetSRFs || query->hasSubLinks ||
		exprType((Node *) expression) != inputs->params->params[0].ptype)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a recurrence must be one expression of its own type, without subqueries"),
				errhint("Test a multi-valued field in a computed field of its own."));
	return expression;
}

static Recurrence *
prepare_recurrence(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Recurrence *recurrence = palloc0(sizeof(Recurrence));
	QueryInputs inputs = {0};
	bool isnull;
	Datum step = WinGetFuncArgCurrent(PG_WINDOW_OBJECT(), 0, &isnull);

	if (isnull || !get_fn_expr_arg_stable(fcinfo->flinfo, 0))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"step\" must be a constant"), errhint("Pass a string."));
	for (int i = FIRST_PARAMETER; i < PG_NARGS(); i++)
		query_add_param(&inputs, get_fn_expr_argtype(fcinfo->flinfo, i), (Datum) 0, true);
	recurrence->expression =
		ExecInitExpr(expression_planner(parse_step(TextDatumGetCString(step), &inputs)), NULL);
	recurrence->params = inputs.params;
	recurrence->context = CreateStandaloneExprContext();
	recurrence->context->ecxt_param_list_info = inputs.params;
	recurrence->previous = inputs.params->params[0];
	get_typlenbyval(recurrence->previous.ptype, &recurrence->length, &recurrence->by_value);
	MemoryContextSwitchTo(caller);
	return recurrence;
}

SQL_FUNCTION(hierroll_recurrence);
Datum
hierroll_recurrence(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	Recurrence *recurrence = fcinfo->flinfo->fn_extra;
	ParamExternData *params;
	ParamExternData *previous;
	MemoryContext caller;
	Datum value;
	bool isnull;

	if (recurrence == NULL)
		recurrence = fcinfo->flinfo->fn_extra = prepare_recurrence(fcinfo);
	params = recurrence->params->params;
	previous = &recurrence->previous;
	for (int i = 0; i < recurrence->params->numParams; i++)
		params[i].value = WinGetFuncArgCurrent(window, FIRST_PARAMETER + i, &params[i].isnull);
	if (WinGetCurrentPosition(window) > 0)
		params[0] = *previous;

	ResetExprContext(recurrence->context);
	value = ExecEvalExprSwitchContext(recurrence->expression, recurrence->context, &isnull);

	/* The result may be the previous value itself, so it is copied before that is freed. */
	caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	if (!isnull)
		value = datumCopy(value, recurrence->by_value, recurrence->length);
	MemoryContextSwitchTo(caller);
	if (!previous->isnull && !recurrence->by_value)
		pfree(DatumGetPointer(previous->value));
	previous->value = value;
	previous->isnull = isnull;

	if (isnull)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(datumCopy(value, recurrence->by_value, recurrence->length));
}
