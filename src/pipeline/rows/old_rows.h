/* Tells the taken rows that the target has from those that it lacks. */
#ifndef HIERROLL_PIPELINE_ROWS_OLD_ROWS_H
#define HIERROLL_PIPELINE_ROWS_OLD_ROWS_H

#include "pipeline/rows/row_query.h"

/* Returns a flag for each row number, as the target stands under the active snapshot. */
extern bool *find_old_rows(const ExecutableRows *rows);

/*
 * Pairs the rows that are not remembered with the target rows that have their partial key. This is
 * a step, whose argument is an ExecutableRows. It must have been done for the parents.
 */
extern void match_on_partial_key(void *argument);

/* These return the fields as one text: as the row would write them, and as the target has them. */
extern char *written_text(RowQuery *query, const List *fields);
extern char *stored_text(const char *alias, const List *fields);

#endif
