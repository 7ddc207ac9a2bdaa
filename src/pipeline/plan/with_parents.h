/* Adds the executables that with_parents implies. */
#ifndef HIERROLL_PIPELINE_PLAN_WITH_PARENTS_H
#define HIERROLL_PIPELINE_PLAN_WITH_PARENTS_H

#include "pipeline/plan/executable.h"

extern void add_parents(PipelinePlan *plan);

#endif
