/*
 * The series that can be kept by adding and subtracting, for each measure. Where the measure's own
 * rows are not enough, the others are kept in a tally: a table like its own, and named after it.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURE_STATE_H
#define HIERROLL_STORED_INCREMENTAL_MEASURE_STATE_H

#include "stored/refresh_plan.h"

typedef enum StatePart
{
	PART_SUM,
	PART_COUNT,
	PART_SCALES, /* for an average of values without a declared scale; see largest_long_scale */
	PART_FACTS,	 /* with groups: a row lasts as long as it has facts */
	PART_AVERAGE /* follows from the sum and the count */
} StatePart;

#define ADDITIVE_PARTS 4
#define STATE_PARTS 5

/* Up to this many decimals make a difference only to an average of over 10^12. */
#define SHORT_SCALE 8

typedef struct MeasureState
{
	const Series *shown;
	Series *parts[STATE_PARTS]; /* NULL for those that it does not need */
	int scale;					/* of the sum, at the last full refresh */
} MeasureState;

/* Whether a fact can be taken out of it again. */
extern bool measure_is_additive(const Measure *measure);

/* The tables, of Difference, that need a tally. */
extern List *tables_needing_state(const RefreshPlan *plan);

extern char *state_table_name(const Difference *table);

/* The relation with the tally's name, locked, if it has just the right columns; else an invalid
 * OID. */
extern Oid state_table_find(const Difference *table);

/* These two run as the owner. The drop leaves alone a table that the hierarchy did not make. */
extern Oid state_table_create(const StoredObject *object, const Difference *table);
extern void state_table_drop(const StoredObject *object, Oid relid);

/* The largest scale that a value of PART_SCALES has counted. It must not be zero. */
extern int largest_long_scale(Datum scales);

/* One for each measure. Adds the tallies, which must exist, and their series to the contents. */
extern List *measure_states_open(RefreshPlan *plan);

#endif
