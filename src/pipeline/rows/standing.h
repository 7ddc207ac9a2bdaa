/* Works out how each candidate stands to the criteria that reach its table. */
#ifndef HIERROLL_PIPELINE_ROWS_STANDING_H
#define HIERROLL_PIPELINE_ROWS_STANDING_H

#include "pipeline/rows/pipeline_rows.h"

/* Of two parents that one reference may name, the later in this list counts. */
typedef enum Standing
{
	ROW_REFUSED,   /* it fails its table's own criteria */
	ROW_OTHERS,	   /* it belongs to a row that is not chosen */
	ROW_HELD_BACK, /* it belongs to such a row, and to a chosen one too */
	ROW_NOBODYS,   /* none of the references that carry criteria leads to any such row */
	ROW_CHOSEN
} Standing;

/* Returns, by position, a Standing for each candidate, or NULL for an executable without any. */
extern uint8 **find_standings(PipelineRows *pipeline_rows);

/* Are the source rows that criteria reach to be read? A referenced_only table may not need them. */
extern bool reads_reached_rows(const Executable *executable);

/* May it take rows that the criteria do not choose, because taken rows point at them? */
extern bool brings_rows_along(const Executable *executable);

#endif
