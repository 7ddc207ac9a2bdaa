/* Finds the values of a link whose facts count for other nodes now than they did, or otherwise. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_CHANGED_LINKS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_CHANGED_LINKS_H

#include "stored/incremental/nodes/hierarchy_pair.h"

typedef struct ChangedLinks
{
	List *keys;	 /* for each link, and then any counterparty, a RowStore of values of its link_to */
	int64 count; /* of all of those */
	bool has_moved_nodes; /* a node need not have a value of link_to */
	bool are_all_new;	  /* none of them matched a node before */
} ChangedLinks;

/*
 * Both versions must have been read with the measure, and must hold all the nodes below any that
 * has changed.
 */
extern ChangedLinks changed_links_find(Changes *changes, const HierarchyPair *pair,
									   const Measure *measure);

#endif
