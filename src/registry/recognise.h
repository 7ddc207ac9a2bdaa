/* Tells whether a relation that is on no record, as after a partial restore, is an object's own. */
#ifndef HIERROLL_REGISTRY_RECOGNISE_H
#define HIERROLL_REGISTRY_RECOGNISE_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

/* Whether it has the object's owner, and bears the marks of what the object makes by that name. */
extern bool relation_is_recognised(const StoredObject *object, Oid relid);

/* Two kinds of relation have no fixed name, and are known by these marks alone. */
#define WIDE_VIEW_COMMENT "each node with a column for each measure; never add these up over nodes"
#define WIDE_VIEW_ID_COMMENT "the id of the node whose measures stand side by side"
#define REFRESHED_LIST_COMMENT "the measures of a shared table that have been refreshed"
extern bool is_wide_view(Oid relid);
extern bool is_refreshed_list(Oid relid);

/* A pipeline knows its one table by this. */
#define COPIED_ROWS_COMMENT                                                                        \
	"which source row became which target row; filled by hierroll.run_pipeline"

/* The names of the levels, attributes and groups that a hierarchy gave the table, in its order. */
extern List *recognised_columns(Oid relid);

/* Adds the line by which a definition knows its dataset to the table's comment, if need be. */
extern void dataset_mark(const StoredObject *definition, Oid relid);

#endif
