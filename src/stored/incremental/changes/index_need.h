/* Decides whether a source's rows can be found by a key, and names the index that is missing. */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGES_INDEX_NEED_H
#define HIERROLL_STORED_INCREMENTAL_CHANGES_INDEX_NEED_H

#include "hierarchy/key_lookup.h"
#include "pg/guc.h"

/* A reason for recalculating, which the statements that make the indexes are to follow. */
#define INDEX_IS_MISSING "an index is missing"

/* Whether reading all of the source costs so little that it needs no index. */
extern bool source_is_small(const Scope *source);

/*
 * Returns NULL if an index serves each of the KeyLookups. Otherwise it says why not, and adds to
 * `statements` the CREATE INDEX for each that one would serve.
 */
extern const char *lookups_obstacle(const List *lookups, List **statements);

/* The same, but a small source needs no index. */
extern const char *large_lookups_obstacle(const List *lookups, List **statements);

/* Every query that looks rows up by keys needs these settings. guc_scope_end ends them. */
extern GucScope lookups_set_planner(void);

#endif
