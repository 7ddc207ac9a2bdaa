/* Reads the stored rows of some nodes' children. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_CHILDREN_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_CHILDREN_H

#include "stored/incremental/measures/extreme_rows.h"

/*
 * Fills in the children of those among some ExtremeRows that lack them, or sets the obstacle. A
 * child that a node has gained may be left out, since all its facts are concerned.
 */
extern void extreme_children_read(ExtremeRows *rows, const List *wanted);

#endif
