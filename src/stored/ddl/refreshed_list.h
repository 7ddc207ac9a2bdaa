/*
 * The table <target>_measures, which lists the measures of a shared target that have been
 * refreshed, up to which period, and with how many decimals. With it the wide view tells a measure
 * that has no facts from one that has no rows yet. The view cannot ask our catalog, since it is to
 * outlast the extension. Call these as the owner.
 */
#ifndef HIERROLL_STORED_DDL_REFRESHED_LIST_H
#define HIERROLL_STORED_DDL_REFRESHED_LIST_H

#include "stored/stored_hierarchy.h"

/*
 * Makes the list for these StoredMeasures, which are all of one target, or else takes off it those
 * that are gone or have been defined anew. Returns its name, quoted.
 */
extern const char *refreshed_list_define(const StoredHierarchy *stored, const List *measures);

/* Drops the list of the measure's target, if there is one. */
extern void refreshed_list_drop(const StoredObject *object, const StoredMeasure *measure);

/* Puts those of these StoredMeasures that share a target on its list. Each has a MeasureFinding. */
extern void refreshed_lists_add(const StoredHierarchy *stored, const List *measures,
								const List *findings);

#endif
