/* Has the servers that hold the facts group them, so that groups cross the network, not facts. */
#ifndef HIERROLL_REMOTE_H
#define HIERROLL_REMOTE_H

#include "source/facts.h"

/* The query that gives partial aggregates, or NULL if the facts are better read one by one. */
extern char *remote_grouping_query(const Measure *measure, FactColumns *columns);

extern void remote_read(const char *sql, const QueryInputs *inputs, FactReader *reader);

#endif
