/* Reads the facts that are linked to some nodes, by the user's indexes on the links. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_FACTS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_FACTS_H

#include "stored/incremental/measures/extreme_rows.h"

/* Fills in the facts of those among some ExtremeRows that lack them, or sets the obstacle. */
extern void extreme_facts_read(ExtremeRows *rows, const List *wanted);

#endif
