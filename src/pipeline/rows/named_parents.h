/*
 * Adds to the candidates the parents that they name, and the parents of those in turn. They are the
 * rows that may be brought along, may hold a child back, or may be in the target already.
 */
#ifndef HIERROLL_PIPELINE_ROWS_NAMED_PARENTS_H
#define HIERROLL_PIPELINE_ROWS_NAMED_PARENTS_H

#include "pipeline/rows/pipeline_rows.h"

/* An executable whose parents cannot be read is left without candidates. */
extern void read_named_parents(PipelineRows *pipeline_rows);

#endif
