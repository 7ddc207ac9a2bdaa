/* Works out a plan from what the user asked for and from the tables as they now are. */
#ifndef HIERROLL_PIPELINE_PLAN_PLAN_H
#define HIERROLL_PIPELINE_PLAN_PLAN_H

#include "pipeline/plan/executable.h"

/* Returns just the executables, the implied ones included, with no fields yet. */
extern PipelinePlan *plan_executables(const Pipeline *pipeline, bool keeps_build);

/*
 * Returns the whole plan. With `keeps_build`, a plain column that the stored build does not map
 * stays unmapped, so that only a new build takes up a new column.
 */
extern PipelinePlan *plan_pipeline(const Pipeline *pipeline, bool keeps_build);

/* Does the same for a built pipeline, and raises an error if the plan is not the build's. */
extern PipelinePlan *plan_as_built(const Pipeline *pipeline);

#endif
