/* The values of the node table's column sort_order. */
#ifndef HIERROLL_STORED_SORT_ORDER_H
#define HIERROLL_STORED_SORT_ORDER_H

#include "forest/forest.h"

/* Takes each node's stored number, or NO_NUMBER, and changes none if they are in order. */
extern void sort_order_mend(const Forest *forest, int64 *numbers);

#endif
