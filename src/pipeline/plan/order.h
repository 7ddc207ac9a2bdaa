/* Puts the executables in the order in which they write. */
#ifndef HIERROLL_PIPELINE_PLAN_ORDER_H
#define HIERROLL_PIPELINE_PLAN_ORDER_H

#include "pipeline/plan/executable.h"

/* Gives each its sequence, sorts the plan by that, and postpones the references that close loops.
 */
extern void order_executables(PipelinePlan *plan);

#endif
