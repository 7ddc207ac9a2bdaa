/* Which table holds a measure's rows, and which other measures share it. */
#ifndef HIERROLL_STORED_MEASURE_TABLE_H
#define HIERROLL_STORED_MEASURE_TABLE_H

#include "stored/stored_hierarchy.h"

/* Neither part is quoted. */
typedef struct TableName
{
	const char *schema;
	const char *name;
} TableName;

/* In these, NULL or a measure without groups stands for the summary. */
extern TableName measure_table_name(const StoredHierarchy *stored, const StoredMeasure *measure);
extern bool same_table(const StoredMeasure *a, const StoredMeasure *b);
extern List *measures_in_table(const List *measures, const StoredMeasure *measure);

/* The name of a view on that table, such as its "report". It is in the table's schema. */
extern char *measure_view_name(const StoredHierarchy *stored, const StoredMeasure *measure,
							   const char *suffix);

/* Returns the first of these StoredMeasures for each target that they have. */
extern List *one_for_each_target(const List *measures);

/* The hierarchy's measures in the same table, apart from the one of that name. */
extern List *measures_beside(const StoredHierarchy *stored, const StoredMeasure *measure);

/* Whether the table is still needed without the measure. */
extern bool measure_table_outlasts(const StoredHierarchy *stored, const StoredMeasure *measure);

#endif
