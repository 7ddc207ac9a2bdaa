/* Reads the rows that each executable takes. */
#ifndef HIERROLL_PIPELINE_ROWS_SOURCE_ROWS_H
#define HIERROLL_PIPELINE_ROWS_SOURCE_ROWS_H

#include "pipeline/rows/pipeline_rows.h"

/* Fills `taken` and `lookup_rows`. A validation leaves them NULL where they cannot be read. */
extern void read_source_rows(PipelineRows *pipeline_rows);

#endif
