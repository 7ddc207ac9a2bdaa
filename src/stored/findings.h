/* What a refresh found beside the totals. It is kept for the next one, and for hierroll.health. */
#ifndef HIERROLL_STORED_FINDINGS_H
#define HIERROLL_STORED_FINDINGS_H

#include "rollup/unplaced_rule.h"
#include "stored/stored_hierarchy.h"

typedef struct Findings
{
	bool has_nodes; /* false if the counts of nodes were never stored, or were lost in a dump */
	int64 nodes;
	int64 broken_nodes;
	List *foreign_tables; /* the names of the foreign sources that had rows */
	Moment next_change;	  /* as hierarchy_next_change gives it */
	List *measures;		  /* of MeasureFinding */
	List *uncounted;	  /* the places of those that were never stored, or were lost */
} Findings;

/* Reads those of the hierarchy and of these StoredMeasures, in their order. */
extern const Findings *findings_load(const StoredHierarchy *stored, const List *measures);

extern void findings_save_nodes(const StoredHierarchy *stored, const Findings *findings);
extern void findings_save_measure(const StoredHierarchy *stored, const MeasureFinding *finding);

#endif
