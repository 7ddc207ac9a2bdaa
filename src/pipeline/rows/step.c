/* Does one step of work on an executable, and raises or lists its problems. */
#include "postgres.h"

#include "pg/attempt.h"
#include "pg/strings.h"
#include "pipeline/rows/step.h"

char *
problem_text(const ErrorData *error)
{
	if (error == NULL)
		return NULL;
	return error->detail ? psprintf("%s. %s", error->message, error->detail) : error->message;
}

static void
name_executable(void *argument)
{
	const Executable *executable = argument;

	errcontext("executable \"%s\" of pipeline \"%s\"", executable->name,
			   executable->plan->pipeline->object->name);
}

bool
run_step(ExecutableRows *rows, void (*step)(void *), void *argument)
{
	ErrorContextCallback context = {error_context_stack, name_executable,
									unconstify(Executable *, rows->executable)};
	char *problem = NULL;

	error_context_stack = &context;
	if (rows->pipeline_rows->collects_problems)
		problem = problem_text(attempt(step, argument));
	else
		step(argument);
	error_context_stack = context.previous;
	if (problem != NULL)
		list_problem(rows, problem);
	return problem == NULL;
}

void
raise_or_list(ExecutableRows *rows, int code, char *problem, const char *hint)
{
	if (!rows->pipeline_rows->collects_problems)
		ereport(ERROR, errcode(code), errmsg("%s", problem), errhint("%s", hint));
	list_problem(rows, problem);
}

void
list_problem(ExecutableRows *rows, char *problem)
{
	Assert(rows->pipeline_rows->collects_problems);
	rows->problems = append_unique_string(rows->problems, problem);
}

void
refuse_unread(const Executable *executable)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("its rows depend on those of \"%s\", which could not be read", executable->name));
}

char *
count_text(int64 count)
{
	return psprintf("%lld source row%s", (long long) count, count == 1 ? "" : "s");
}
