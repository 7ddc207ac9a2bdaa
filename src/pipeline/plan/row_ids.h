/* Chooses what tells rows apart on each side, for an executable without a matching field. */
#ifndef HIERROLL_PIPELINE_PLAN_ROW_IDS_H
#define HIERROLL_PIPELINE_PLAN_ROW_IDS_H

#include "pipeline/plan/executable.h"

/* The fields of all executables must be described first. */
extern void choose_row_ids(Executable *executable);

#endif
