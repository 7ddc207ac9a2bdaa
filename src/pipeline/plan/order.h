/* Puts the executables in the order in which they write. */
#ifndef HIERROLL_PIPELINE_PLAN_ORDER_H
#define HIERROLL_PIPELINE_PLAN_ORDER_H

#include "pipeline/plan/executable.h"

/* Sorts the plan by the sequence that it gives each, and postpones references that close loops. */
extern void order_executables(PipelinePlan *plan);

#endif
