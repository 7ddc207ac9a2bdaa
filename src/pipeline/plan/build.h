/* Stores a description of a plan, which hierroll.executables shows and a run must agree with. */
#ifndef HIERROLL_PIPELINE_PLAN_BUILD_H
#define HIERROLL_PIPELINE_PLAN_BUILD_H

#include "pipeline/plan/executable.h"

extern bool is_built(const Pipeline *pipeline);
extern void store_build(const PipelinePlan *plan);

/* Removes the counts of the last run too. */
extern void forget_build(const StoredObject *object);

/* Returns the names of the fields that the stored build maps. */
extern List *columns_mapped_at_build(const Executable *executable);

extern bool built_without_matching_field(const Executable *executable);

/* Raises an error if the plan is not the stored one. */
extern void check_build(const PipelinePlan *plan);

#endif
