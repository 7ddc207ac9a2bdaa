/*
 * Some of a source's rows, as they were at the last refresh and as they are now. Both versions have
 * the rows that were read and have not changed. One has the removed rows besides, and the other the
 * added ones, whether they were read or not.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGES_ROW_VERSIONS_H
#define HIERROLL_STORED_INCREMENTAL_CHANGES_ROW_VERSIONS_H

#include "stored/incremental/changes/net_changes.h"

/* The select list that a query for row_versions_read must have, over the source's table. */
extern char *row_versions_columns(const TableChanges *table);

/* The query may give a row several times. It is cut off past the limit of the changes. */
extern RowVersions row_versions_read(Changes *changes, const TableChanges *table, const char *sql);

static inline bool
row_versions_are_whole(RowVersions versions)
{
	return versions.rows[VERSION_NOW] != NULL;
}

/* These have all the source's rows, and just the changed ones. */
extern RowVersions row_versions_read_all(Changes *changes, const TableChanges *table,
										 const Scope *source);
extern RowVersions row_versions_of_changes(Changes *changes, TableChanges *table);

#endif
