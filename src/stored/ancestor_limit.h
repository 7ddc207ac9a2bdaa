/* The limit on the ancestors that a node table lists. */
#ifndef HIERROLL_STORED_ANCESTOR_LIMIT_H
#define HIERROLL_STORED_ANCESTOR_LIMIT_H

#include "forest/forest.h"

/* Refuses a hierarchy past hierroll.max_ancestors, having counted no more than that. */
extern void check_ancestor_count(const Forest *forest);

#endif
