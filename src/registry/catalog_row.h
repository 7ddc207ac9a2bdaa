/* Loads a struct from a row of one of our tables, and saves it, by a list of its fields. */
#ifndef HIERROLL_REGISTRY_CATALOG_ROW_H
#define HIERROLL_REGISTRY_CATALOG_ROW_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

typedef enum RowFieldType
{
	ROW_FIELD_TEXT, /* a const char *, which may be NULL */
	ROW_FIELD_BOOL,
	ROW_FIELD_INT
} RowFieldType;

typedef struct RowField
{
	const char *column;
	RowFieldType type;
	size_t offset;
	int importance; /* of a change to it; the caller gives the numbers their meaning */
} RowField;

typedef struct RowLayout
{
	const char *table;
	const RowField *fields;
	int count;
	bool has_name; /* the key is object_id and the first field, and not object_id alone */
} RowLayout;

/*
 * Returns the object's rows in the order of their key, as catalog_query does. Each has the fields,
 * and then the `further` SQL expressions.
 */
extern List *catalog_rows_read(const RowLayout *layout, const StoredObject *object,
							   const char *further);

/* Fills the struct's fields from such a row, and returns the further values. */
extern char **catalog_row_load(const RowLayout *layout, char **row, void *into);

/* Adds or overwrites the row, and returns the greatest importance of what changed, or 0. */
extern int catalog_row_save(const RowLayout *layout, const StoredObject *object, const void *from);

#endif
