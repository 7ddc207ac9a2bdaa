/* Chooses the values that are kept of each source row. */
#ifndef HIERROLL_PIPELINE_ROWS_KEPT_VALUES_H
#define HIERROLL_PIPELINE_ROWS_KEPT_VALUES_H

#include "pipeline/rows/pipeline_rows.h"

/* Adds every value that a later query may ask of the stored rows. */
extern void choose_kept_values(PipelineRows *pipeline_rows);

/* Returns the names of the columns that a value reads, or NIL if it reads the row as a whole. */
extern List *columns_used(Oid table, const SqlExpr *value);

#endif
