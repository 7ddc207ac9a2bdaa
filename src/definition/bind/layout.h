/* What the tools that copy Salesforce's objects into tables add to them, or rename. */
#ifndef HIERROLL_DEFINITION_BIND_LAYOUT_H
#define HIERROLL_DEFINITION_BIND_LAYOUT_H

#include "definition/bind/table_search.h"

/* The name of the column that holds the field, where the table's layout tells; else the field. */
extern const char *column_in_layout(FoundTable table, const char *field);

/* Whether the column is the loader's own record of a row, and no field. */
extern bool is_loaders_column(const char *name);

/*
 * Returns SQL conditions that leave out the rows that have been deleted in Salesforce. Only an
 * object goes by IsDeleted, which in a dataset or a file is a field like any other.
 */
extern List *live_row_conditions(FoundTable table, const char *alias, bool is_object);

/* The object that a standard relationship such as Owner leads to, or NULL. */
extern const char *standard_parent(const char *object, const char *relationship);

#endif
