/*
 * The views <hierarchy>_wide and <target>_wide, which have a column for each measure of a table.
 * Call these as the owner, with a measure of that table, or NULL for the summary. Nothing need be
 * checked, since the views follow the tables as they are.
 */
#ifndef HIERROLL_STORED_DDL_WIDE_VIEW_H
#define HIERROLL_STORED_DDL_WIDE_VIEW_H

#include "stored/stored_hierarchy.h"

/*
 * Fits the view to the measures that the catalog has now, and blocks nobody if it fits already. It
 * is left as it is while one of its tables, or the report view, is out of order.
 */
extern void wide_view_define(const StoredHierarchy *stored, const StoredMeasure *measure);

/* Does that for the summary and for each target. */
extern void wide_views_define(const StoredHierarchy *stored);

/* Cuts it loose from its tables, as view_detach does. */
extern void wide_view_detach(const StoredHierarchy *stored, const StoredMeasure *measure);

extern void wide_view_drop(const StoredHierarchy *stored, const StoredMeasure *measure);

#endif
