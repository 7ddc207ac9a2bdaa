/* The former name of hierarchy_flatten. */
#ifndef HIERROLL_HIERARCHY_FLATTEN_H
#define HIERROLL_HIERARCHY_FLATTEN_H

#include "hierarchy/hierarchy.h"

#define flatten_begin hierarchy_flatten

#endif
