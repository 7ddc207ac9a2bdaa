/*
 * Finds the columns that are named like references but are not known as any. Copied as they are,
 * their ids would name other rows of the target.
 */
#ifndef HIERROLL_PIPELINE_PLAN_UNDECLARED_H
#define HIERROLL_PIPELINE_PLAN_UNDECLARED_H

#include "pipeline/plan/executable.h"

#define UNDECLARED_HINT                                                                            \
	"Declare each with hierroll.add_reference, or say with hierroll.set_mapping what it is to hold."

/* Sets the fields' `likely_parent`. The references must be mapped first. */
extern void find_undeclared_references(const PipelinePlan *plan);

/* Says what is wrong with a field that has one. */
extern char *undeclared_problem(const Executable *executable, const Field *field);

/* Raises one error that names them all, if there are any. */
extern void refuse_undeclared_references(const PipelinePlan *plan);

#endif
