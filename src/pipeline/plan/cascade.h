/* Finds the references along which criteria pass down. */
#ifndef HIERROLL_PIPELINE_PLAN_CASCADE_H
#define HIERROLL_PIPELINE_PLAN_CASCADE_H

#include "pipeline/plan/executable.h"

/* Also sets the plan's reading order. The executables must have their sequences. */
extern void trace_cascades(PipelinePlan *plan);

#endif
