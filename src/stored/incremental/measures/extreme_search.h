/* Finds a node's child value where one of its own facts may be linked below it as well. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_SEARCH_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_SEARCH_H

#include "stored/incremental/measures/extreme_rows.h"

/*
 * Raises the child value of each of the ExtremeRows to that of the best fact below it that is not
 * its own, or sets the obstacle. All rows must have their final totals, and these their children.
 */
extern void extreme_search_below(ExtremeRows *rows, List *tops);

#endif
