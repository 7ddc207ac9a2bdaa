/*
 * Whether a hierarchy's relations are already what its definition needs, so that a replace can do
 * without DDL and its locks. Call these as the owner, with the hierarchy and the measure checked.
 */
#ifndef HIERROLL_STORED_INTACT_H
#define HIERROLL_STORED_INTACT_H

#include "stored/stored_hierarchy.h"

extern bool node_table_is_intact(const StoredHierarchy *stored);

/* A NULL measure stands for the summary. */
extern bool measure_table_is_intact(const StoredHierarchy *stored, const StoredMeasure *measure);

/* These say whether the views are as we left them: all of the hierarchy's, or that of a target. */
extern bool views_are_intact(const StoredHierarchy *stored);
extern bool target_view_is_intact(const StoredHierarchy *stored, const StoredMeasure *measure);

#endif
