/* What the tables of a stored hierarchy should hold, set against what they do hold. */
#ifndef HIERROLL_STORED_REFRESH_PLAN_H
#define HIERROLL_STORED_REFRESH_PLAN_H

#include "stored/measure_rows.h"

typedef struct RefreshPlan
{
	StoredHierarchy *stored;
	List *measures; /* of StoredMeasure: those wanted */
	List *series;	/* one for each of them, in order; tracking adds its own */
	List *sources;	/* the OIDs of all that is read */
	Difference *node_table;
	List *tables; /* of Difference: the node table, and then those of the series */
} RefreshPlan;

/*
 * Checks the definition with all its measures, or with one, and finds and locks its sources and
 * tables. Call it as the owner, in a job context.
 */
extern RefreshPlan *refresh_plan_open(StoredHierarchy *stored, StoredMeasure *only);

/* Returns the table, adding it if it is new. It has the columns of a summary or target. */
extern Difference *refresh_plan_measure_table(RefreshPlan *plan, Oid relid, List *columns);

/* Calculates everything under the active snapshot, and fills the tables' differences. */
extern Hierarchy *refresh_plan_compare(const RefreshPlan *plan);

extern void refresh_plan_close(const RefreshPlan *plan);

#endif
