/* The last step of a refresh, and the only one that changes the stored tables. */
#ifndef HIERROLL_STORED_WRITE_ROWS_H
#define HIERROLL_STORED_WRITE_ROWS_H

#include "stored/difference.h"

/* Applies and ends a plan's differences. Returns how many rows changed outside state tables. */
extern int64 differences_write(const RefreshPlan *plan, const List *differences);

#endif
