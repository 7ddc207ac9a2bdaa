/* Has the servers that hold the facts group them, so that groups cross the network, not facts. */
#ifndef HIERROLL_ROLLUP_REMOTE_H
#define HIERROLL_ROLLUP_REMOTE_H

#include "rollup/fact_reader.h"

/* Returns NULL, having read nothing, if the facts are better read one by one. */
extern FactReader *read_remote_groups(const Hierarchy *hierarchy, const Measure *measure);

#endif
