/* Adds the executables that with_children and with_parents imply. */
#ifndef HIERROLL_PIPELINE_PLAN_IMPLIED_TABLES_H
#define HIERROLL_PIPELINE_PLAN_IMPLIED_TABLES_H

#include "pipeline/plan/executable.h"

/* With `keeps_build`, a choice that depended on the source's rows stays as the build made it. */
extern void add_implied_executables(PipelinePlan *plan, bool keeps_build);

#endif
