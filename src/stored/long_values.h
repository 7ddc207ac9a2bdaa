/* Values that are too long for a stored table. */
#ifndef HIERROLL_STORED_LONG_VALUES_H
#define HIERROLL_STORED_LONG_VALUES_H

#include "stored/refresh_plan.h"

/* Returns the result of `write`, which fills the table. For too long a value it says what to do. */
extern uint64 explain_long_values(const StoredTable *table, uint64 (*write)(void *),
								  void *argument);

#endif
