/* A fact as the fold takes it: an amount whose links have been resolved to nodes. */
#ifndef HIERROLL_FOLD_FACT_H
#define HIERROLL_FOLD_FACT_H

#include "fold/amount.h"

/* One fact, or the partial aggregate of several with the same nodes and group. */
typedef struct Fact
{
	Amount amount;		/* their sum, minimum or maximum; zero if there is none */
	int64 count;		/* their values that are not NULL */
	const int32 *nodes; /* sorted and distinct */
	int32 node_count;
	int32 group;
} Fact;

#endif
