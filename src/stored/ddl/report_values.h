/* The values that a report view works out from the stored totals. */
#ifndef HIERROLL_STORED_DDL_REPORT_VALUES_H
#define HIERROLL_STORED_DDL_REPORT_VALUES_H

#include "lib/stringinfo.h"

#include "registry/owned_table.h"
#include "stored/stored_tables.h"

/* SQL, in which n is a row of the node table and s a row of values. */
typedef struct ReportValues
{
	char *share_of_parent;
	char *share_of_root;
	char *value_to_parent;
	char *additive_value;
	char *note; /* a select item that the view is to keep but not show, for report_suits */
} ReportValues;

/* Adds joins to `from`, which the planner removes unless the value that needs them is selected. */
extern ReportValues report_values(const StoredHierarchy *stored, const OwnedTable *nodes,
								  const OwnedTable *values, StringInfo from);

/* Whether a report view gives a measure the right values without naming it. Most are such. */
extern bool measure_is_ordinary(const StoredHierarchy *stored, const StoredMeasure *measure);

/* Whether the view was written for a measure of that name and kind. */
extern bool report_suits(Oid view, const StoredHierarchy *stored, const StoredMeasure *measure);

#endif
