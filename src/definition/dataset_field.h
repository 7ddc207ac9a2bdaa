/*
 * What a dataset's column cannot say of its field: a long name, a calendar, and the system mark.
 *
 * The table hierroll.dataset_field keeps these for the definitions that read the dataset. Its rows
 * belong to the dataset's table, which may be renamed, and may outlast the definition that made it.
 */
#ifndef HIERROLL_DEFINITION_DATASET_FIELD_H
#define HIERROLL_DEFINITION_DATASET_FIELD_H

#include "formula/translate.h"

typedef struct DatasetField
{
	const char *column;
	const char *name; /* in full */
	bool is_system;
	Calendar calendar;
	bool may_be_number; /* see bind/open_text.h */
} DatasetField;

/* Returns a DatasetField for each field of a dataset, and NIL for any other table. */
extern List *dataset_fields_read(Oid relid);

/* These two are for the step that fills the table. The second replaces the whole record. */
extern List *dataset_fields_recorded(Oid relid);
extern void dataset_fields_write(Oid relid, const List *fields);

/* Removes the records of tables that have been dropped. */
extern void dataset_fields_prune(void);

/* Returns NULL if the column is not in the list. */
extern const DatasetField *dataset_field_find(const List *fields, const char *column);

/* Here a column that is not in the list holds a field of its own name, on the ordinary calendar. */
extern DatasetField dataset_field_of(const List *fields, const char *column);

extern bool dataset_fields_equal(DatasetField a, DatasetField b);

#endif
