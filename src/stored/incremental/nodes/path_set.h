/* Some paths, each in its one spelling, together with all their prefixes. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_PATH_SET_H
#define HIERROLL_STORED_INCREMENTAL_NODES_PATH_SET_H

#include "forest/keymap.h"
#include "hierarchy/key_lookup.h"
#include "stored/incremental/changes/net_changes.h"

typedef struct PathEntry
{
	const text *key;
	struct PathEntry *parent; /* NULL at the top */
	int32 number;

	/* These count changed rows. The last is over the path's whole branch. */
	int64 added;
	int64 removed;
	int64 added_below;

	bool needs_branch;
	bool has_witness;
} PathEntry;

typedef struct PathSet
{
	const Shape *shape;
	Changes *changes;
	bool has_empty_top; /* the path without segments is a prefix of all others */
	KeyMap *keys;
	KeyList probe;
	List *entries; /* each comes after its parent */
} PathSet;

/* Finds the rows that have a longer path. Its index also finds those that have a path itself. */
extern KeyLookup nodes_below_path(const Shape *shape);

/* Starts with the paths of the changed rows. */
extern PathSet *path_set_create(const Shape *shape, Changes *changes, const TableChanges *nodes);

extern PathEntry *path_set_add(PathSet *set, Datum key);

/* Adds the paths that a query gives, and returns their entries. It passes over NULL. */
extern List *path_set_add_query(PathSet *set, const char *sql);

/* Returns NULL if the set lacks the path, or its parent. */
extern PathEntry *path_set_find(PathSet *set, Datum key);
extern PathEntry *path_set_find_parent(PathSet *set, Datum key);

/*
 * Offers some entries in the columns hierroll_path, _number, _added, _added_below, _low and _high.
 * The last two are the values for nodes_below_path.
 */
extern const RowStore *path_set_offer(const PathSet *set, const List *entries);

/*
 * A query for some columns of each offered path's rows. A sample has one row more than were added,
 * and so shows whether the path has a row that it had before.
 */
extern char *path_rows_sql(const Shape *shape, const RowStore *paths, const char *columns,
						   bool is_sample);

static inline bool
path_has_changed(const PathEntry *entry)
{
	return entry->added > 0 || entry->removed > 0;
}

#endif
