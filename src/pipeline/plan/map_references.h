/* Finds the executable that each reference leads to, and the fields that its lookup fills. */
#ifndef HIERROLL_PIPELINE_PLAN_MAP_REFERENCES_H
#define HIERROLL_PIPELINE_PLAN_MAP_REFERENCES_H

#include "pipeline/plan/executable.h"

/* The fields of all executables must be mapped first. It unmaps those that it cannot resolve. */
extern void map_references(PipelinePlan *plan);

#endif
