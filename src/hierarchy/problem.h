/* What is wrong with a hierarchy's rows: listed for hierroll.problems, or else raised. */
#ifndef HIERROLL_HIERARCHY_PROBLEM_H
#define HIERROLL_HIERARCHY_PROBLEM_H

#include "nodes/pg_list.h"

typedef struct Problem
{
	const char *kind;
	const char *node_id; /* may be NULL */
	const char *detail;

	/* report_problem and warn_of_problem keep here what they would have raised. */
	int code;
	const char *message;
	const char *hint;
} Problem;

/* A warning that waits for hierarchy_warn_if_broken. */
typedef struct Warning
{
	const char *message;
	const char *detail;
	const char *hint;
} Warning;

extern void add_problem(List **problems, Problem problem);

/* Adds to the list, or without one raises an error with that code and hint. */
extern void report_problem(List **problems, Problem problem, int code, const char *message,
						   const char *hint);

/* Adds to the problems, or without that list to the warnings. */
extern void warn_of_problem(List **problems, List **warnings, Problem problem, const char *message,
							const char *hint);

#endif
