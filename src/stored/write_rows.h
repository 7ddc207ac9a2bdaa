/* The last step of a refresh, and the only one that changes the stored tables. */
#ifndef HIERROLL_STORED_WRITE_ROWS_H
#define HIERROLL_STORED_WRITE_ROWS_H

#include "stored/difference.h"

/* Applies a plan's differences, and returns the number of rows changed outside state tables. */
extern int64 differences_write(const List *differences);

#endif
