/* hierroll.problems lists what is wrong with a hierarchy's rows. */
#include "postgres.h"

#include "utils/builtins.h"

#include "argument/shape.h"
#include "hierarchy/hierarchy.h"
#include "pg/call.h"

typedef struct ProblemsCall
{
	List *problems;
	int next;
} ProblemsCall;

static void *
begin_problems(FunctionCallInfo fcinfo, TupleDesc columns)
{
	ProblemsCall *call = palloc0(sizeof(ProblemsCall));

	call->problems = hierarchy_problems(shape_from_call(fcinfo));
	return call;
}

static bool
next_problem(void *state, Datum *values, bool *nulls)
{
	ProblemsCall *call = state;
	const Problem *problem;

	if (call->next == list_length(call->problems))
		return false;
	problem = list_nth(call->problems, call->next++);
	values[0] = CStringGetTextDatum(problem->kind);
	values[1] = CStringGetTextDatum(problem->node_id ? problem->node_id : "");
	nulls[1] = problem->node_id == NULL;
	values[2] = CStringGetTextDatum(problem->detail);
	return true;
}

SQL_FUNCTION(hierroll_problems);
Datum
hierroll_problems(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_problems, next_problem);
}
