/* The views that BI tools read. Their text needs pg_catalog first on the search_path. */
#ifndef HIERROLL_STORED_DDL_BI_VIEWS_H
#define HIERROLL_STORED_DDL_BI_VIEWS_H

#include "registry/owned_table.h"
#include "stored/stored_tables.h"

extern void define_ancestry_view(const StoredHierarchy *stored, const OwnedTable *nodes);

/* It goes into the schema of `values`, which is the summary or a target. */
extern void define_report_view(const StoredHierarchy *stored, const OwnedTable *nodes,
							   const OwnedTable *values, const char *name);

/*
 * The node table's columns as a view shows them, clear of the names of the `later` ones. Sets
 * `values` to the SQL for each, in which that table is "n".
 */
extern List *shown_node_columns(const List *node_columns, const List *later, List **values);

#endif
