/* Writes all the executables of a plan, in order. */
#ifndef HIERROLL_PIPELINE_RUN_WRITE_EXECUTABLES_H
#define HIERROLL_PIPELINE_RUN_WRITE_EXECUTABLES_H

#include "pipeline/run/pass.h"

/* The rows must have been read and checked. Returns an Outcome for each executable, by sequence. */
extern List *write_executables(const PipelineRows *pipeline_rows);

#endif
