/* The query of a wide view. Its text needs pg_catalog first on the search_path. */
#ifndef HIERROLL_STORED_DDL_WIDE_QUERY_H
#define HIERROLL_STORED_DDL_WIDE_QUERY_H

#include "registry/owned_column.h"
#include "stored/stored_hierarchy.h"

/* What the view is made from. The tables' names are quoted. */
typedef struct WideSources
{
	const char *nodes;
	const char *values;			/* the summary or a target */
	const char *refreshed_list; /* NULL unless the target is shared */
	const OwnedColumn *id;
	List *groups;	/* of OwnedColumn */
	List *measures; /* of StoredMeasure */
} WideSources;

/* The type of a measure's column. */
extern Oid wide_column_type(const StoredMeasure *measure);

/*
 * Returns a FROM clause in which the node table is "n". Sets `values` to the SQL for each group,
 * and then for each measure.
 */
extern char *wide_query_from(const WideSources *sources, List **values);

#endif
