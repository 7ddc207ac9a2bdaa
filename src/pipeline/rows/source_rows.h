/* Reads the rows that each executable takes. */
#ifndef HIERROLL_PIPELINE_ROWS_SOURCE_ROWS_H
#define HIERROLL_PIPELINE_ROWS_SOURCE_ROWS_H

#include "pipeline/rows/pipeline_rows.h"

/* Fills `taken` and `lookup_rows`. Returns false if some could not be read. */
extern bool read_source_rows(PipelineRows *pipeline_rows);

#endif
