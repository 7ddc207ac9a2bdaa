/* Makes a hierarchy's tables and views, or adapts them to a new definition. Call as its owner. */
#ifndef HIERROLL_STORED_DDL_DDL_H
#define HIERROLL_STORED_DDL_DDL_H

#include "stored/stored_hierarchy.h"

/* The hierarchy must be checked; its measures need not be, so that each can be fixed in turn. */
extern void ddl_define_hierarchy(const StoredHierarchy *stored);

/* The table and views of a checked and saved measure with groups. */
extern void ddl_define_target(const StoredHierarchy *stored, const StoredMeasure *measure);

/* Refuses if a replace that removes the measure from its table would lose users' values there. */
extern void ddl_check_measure_can_move(const StoredHierarchy *stored, const StoredMeasure *measure);

/*
 * Drops the measure's table and views, or deletes its rows from a table that is still needed. The
 * catalog must no longer have it there.
 */
extern void ddl_remove_measure(const StoredHierarchy *stored, const StoredMeasure *measure);

/* Gives a new or changed measure what it needs of the node table and of its report view. */
extern void ddl_fit_measure(const StoredHierarchy *stored, StoredMeasure *measure);

/* The same for the views of all checked measures, whose kind the hierarchy may have changed. */
extern void ddl_fit_reports(const StoredHierarchy *stored);

/* A source's types may have too. This rewrites only a view that would give wrong values. */
extern void ddl_correct_reports(const StoredHierarchy *stored, const List *measures);

#endif
