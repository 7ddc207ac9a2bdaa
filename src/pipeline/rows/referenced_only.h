/* Sifts the referenced_only executables down to the rows that taken rows point at. */
#ifndef HIERROLL_PIPELINE_ROWS_REFERENCED_ONLY_H
#define HIERROLL_PIPELINE_ROWS_REFERENCED_ONLY_H

#include "pipeline/rows/pipeline_rows.h"

/* If the rows of a child could not be read, the sifted executables are left without rows too. */
extern void keep_referenced_rows(PipelineRows *pipeline_rows);

#endif
