/* What the tables of a stored hierarchy should hold, set against what they do hold. */
#ifndef HIERROLL_STORED_REFRESH_PLAN_H
#define HIERROLL_STORED_REFRESH_PLAN_H

#include "stored/measure_rows.h"

typedef struct Contents
{
	StoredHierarchy *stored;
	List *measures; /* of StoredMeasure: those wanted */
	List *series;	/* one for each of them, in order; tracking adds its own */
	List *sources;	/* the OIDs of all that is read */
	Difference *node_table;
	List *tables; /* of Difference: the node table, and then those of the series */
} Contents;

/*
 * Checks the definition with all its measures, or with one, and finds and locks its sources and
 * tables. Call it as the owner, in a job context.
 */
extern Contents *contents_open(StoredHierarchy *stored, StoredMeasure *only);

/* Returns the table, adding it if it is new. It has the columns of a summary or target. */
extern Difference *contents_measure_table(Contents *contents, Oid relid, List *columns);

/* Calculates everything under the active snapshot, and fills the tables' differences. */
extern Hierarchy *contents_compare(const Contents *contents);

extern void contents_close(const Contents *contents);

#endif
