/* Lists a problem, or turns it into an error or a warning. */
#include "postgres.h"

#include "miscadmin.h"

#include "hierarchy/problem.h"
#include "pg/memory.h"

void
add_problem(List **problems, Problem problem)
{
	CHECK_FOR_INTERRUPTS();
	*problems = lappend(*problems, memcpy(palloc(sizeof(Problem)), &problem, sizeof(Problem)));
	job_check_memory_often(list_length(*problems));
}

void
report_problem(List **problems, Problem problem, int code, const char *message, const char *hint)
{
	if (problems == NULL)
		ereport(ERROR, errcode(code), errmsg_internal("%s", message),
				problem.detail ? errdetail_internal("%s", problem.detail) : 0, errhint("%s", hint));
	add_problem(problems,
				(Problem){problem.kind, problem.node_id, problem.detail, code, message, hint});
}

void
warn_of_problem(List **problems, List **warnings, Problem problem, const char *message,
				const char *hint)
{
	Warning *warning;

	if (problems != NULL)
	{
		report_problem(problems, problem, ERRCODE_WARNING, message, hint);
		return;
	}
	warning = palloc(sizeof(Warning));
	*warning = (Warning){message, problem.detail, hint};
	*warnings = lappend(*warnings, warning);
}
