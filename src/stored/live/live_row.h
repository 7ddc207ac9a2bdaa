/*
 * One row of a measure, as a refresh under the active snapshot would store it. All of this runs as
 * the hierarchy's owner, and writes nothing.
 */
#ifndef HIERROLL_STORED_LIVE_LIVE_ROW_H
#define HIERROLL_STORED_LIVE_LIVE_ROW_H

#include "hierarchy/typed_id.h"
#include "stored/difference.h"
#include "stored/incremental/incremental_refresh.h"
#include "stored/report/selection.h"

/* It has the measure_table_columns. Without values, there is no such row. */
#define NO_ROW ((TableRow){0})

/*
 * Checks the definition and plans a refresh. Returns NULL if the log is of no use: if the measure
 * is not tracked, or if the plan fails or would have to wait. The selection is then left unchecked.
 */
extern const IncrementalPlan *live_log_plan(const Selection *selection);

/* Adds the waiting changes to the stored row. Returns false if the log cannot tell. */
extern bool live_row_from_log(const IncrementalPlan *incremental, const Selection *selection,
							  TableRow *row);

/* The row that was asked for, with NULL for its values. */
extern TableRow live_row_without_values(const Selection *selection);

/* Rolls up the node's branch. The hierarchy and the measure must be checked. */
extern TableRow live_row_from_sources(const Selection *selection, const TypedId *id);

/* Some columns of the row that the measure's table has for the selection now. */
extern TableRow live_stored_row(const Selection *selection, Oid table, const List *names);

#endif
