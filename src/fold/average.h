/* Divides a sum by a count in machine integers. */
#ifndef HIERROLL_FOLD_AVERAGE_H
#define HIERROLL_FOLD_AVERAGE_H

#include "fold/amount.h"

/* Gives the very numeric that the server's division gives, or NULL if the numbers are too long. */
extern Numeric average_of_digits(const Amount *sum, int128 count);

#endif
