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

/* Gives an invalid OID if the node table is gone, and does not look at its columns. */
extern Oid node_table_if_any(const StoredHierarchy *stored);

/* node_table_columns, and then the later ones that the table has, by their names there. */
extern List *node_table_filled_columns(const StoredHierarchy *stored, Oid relid);

/* The name that a later column has in the table, or NULL. The hierarchy need not be checked. */
extern const char *node_table_later_name(const StoredHierarchy *stored, Oid relid,
										 const char *column);

/*
 * The later columns that the table is to have. A tree gets the branch ranges with a new table only,
 * since the bridge would miss the rows that are there until a refresh had numbered them.
 */
extern List *node_table_wanted_later_columns(const StoredHierarchy *stored);

#endif
