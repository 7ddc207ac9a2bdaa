/*
 * A state table holds the state parts that a summary or a target does not show. It has the columns
 * of that table, and is named after it.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_STATE_TABLE_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_STATE_TABLE_H

#include "stored/refresh_plan.h"

extern char *state_table_name(const StoredTable *table);

/* Whatever relation has that name, unlocked; or InvalidOid. */
extern Oid state_table_namesake(const StoredTable *table);

/* Returns the relation of that name, locked, if it has just the right columns; else InvalidOid. */
extern Oid state_table_find(const StoredTable *table);

/* These two run as the owner. The drop leaves alone a table that the hierarchy did not make. */
extern Oid state_table_create(const StoredObject *object, const StoredTable *table);
extern void state_table_drop(const StoredObject *object, Oid relid);

#endif
