/* Chooses the values that are kept of each source row. */
#ifndef HIERROLL_PIPELINE_ROWS_KEPT_VALUES_H
#define HIERROLL_PIPELINE_ROWS_KEPT_VALUES_H

#include "pipeline/rows/pipeline_rows.h"

/* Adds every value that a later query may ask of the stored rows. */
extern void choose_kept_values(PipelineRows *pipeline_rows);

#endif
