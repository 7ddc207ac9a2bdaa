/* Reads a plan's rows, and finds what is wrong with the plan or with them. */
#ifndef HIERROLL_PIPELINE_ROWS_ROW_CHECKS_H
#define HIERROLL_PIPELINE_ROWS_ROW_CHECKS_H

#include "pipeline/rows/pipeline_rows.h"

/* A run raises the first problem. A validation lists them all, and looks for more kinds. */
extern void read_and_check_rows(PipelineRows *pipeline_rows);

#endif
