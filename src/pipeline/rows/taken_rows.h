/* Picks the rows to take from the candidates: the chosen ones, and those that they bring along. */
#ifndef HIERROLL_PIPELINE_ROWS_TAKEN_ROWS_H
#define HIERROLL_PIPELINE_ROWS_TAKEN_ROWS_H

#include "pipeline/rows/pipeline_rows.h"

/* Sets `taken`. If the rows of a child could not be read, its referenced_only parents have none. */
extern void pick_taken_rows(PipelineRows *pipeline_rows);

#endif
