/* Datasets: plain tables that a definition creates, and refills without blocking their readers. */
#ifndef HIERROLL_DEFINITION_EXEC_DATASET_H
#define HIERROLL_DEFINITION_EXEC_DATASET_H

#include "definition/bind/select.h"
#include "definition/bind/table_search.h"
#include "registry/object.h"

/* What a column's comment keeps beyond its type. */
typedef struct DatasetField
{
	const char *name; /* in full */
	bool is_system;
	Calendar calendar;
} DatasetField;

extern DatasetField dataset_field(Oid relid, AttrNumber number);

/* The statements that refill it from the select, for display. */
extern char *dataset_sql(const RangeVar *name, const Select *rows);

/* Creates or adapts the table, and replaces its rows by those stored in the select, which it frees.
 */
extern uint64 dataset_fill(const StoredObject *definition, const RangeVar *name, Select *rows);

#endif
