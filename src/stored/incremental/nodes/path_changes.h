/*
 * Where the id is the path, any number of rows may say the same of one node, as in a table that
 * holds the facts too. Such a row can come or go without changing the hierarchy.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_PATH_CHANGES_H
#define HIERROLL_STORED_INCREMENTAL_NODES_PATH_CHANGES_H

#include "stored/incremental/changes/net_changes.h"

/*
 * Returns the changed rows without those of that kind, though it may leave some in. It needs the
 * index of nodes_below_path.
 */
extern const TableChanges *path_changes_that_tell(const RefreshPlan *plan, Changes *changes,
												  const TableChanges *nodes);

/* A quicker test, for nodes_are_paths_of_facts: false if every node stays as it is stored. */
extern bool paths_may_have_changed(const RefreshPlan *plan, const Changes *changes,
								   const TableChanges *nodes);

#endif
