/* Finds the tables that a stored hierarchy fills. */
#ifndef HIERROLL_STORED_STORED_TABLES_H
#define HIERROLL_STORED_STORED_TABLES_H

#include "stored/table_layout.h"

/* The name of one of the hierarchy's relations, such as "node" or "report". Not quoted. */
extern char *stored_relation_name(const StoredHierarchy *stored, const char *suffix);

/* The groups that a target was last given. One that is gone is an error, or is left out. */
extern List *group_columns(const StoredHierarchy *stored, Oid relid, bool missing_ok);

/* The type of a stored table's node_id. */
extern Oid stored_id_type(Oid relid);

/*
 * Find the table, locked against being dropped. It is an error, which says what to do, if it is
 * gone or is not the hierarchy's own or, once the definition is checked, lacks one of its columns.
 */
extern Oid node_table_find(const StoredHierarchy *stored);
extern Oid measure_table_find(const StoredHierarchy *stored, const StoredMeasure *measure);

/* node_table_columns, and then the later ones that the table has been given, by their names there.
 */
extern List *node_table_filled_columns(const StoredHierarchy *stored, Oid relid);

/* The name that sort_order has in the table, or NULL. The hierarchy need not be checked. */
extern const char *node_table_sort_order(const StoredHierarchy *stored, Oid relid);

#endif
