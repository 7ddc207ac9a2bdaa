/* The argument "root" of flatten and rollup. */
#ifndef HIERROLL_FUNCTIONS_ROOT_ARGUMENT_H
#define HIERROLL_FUNCTIONS_ROOT_ARGUMENT_H

#include "hierarchy/loaded_branch.h"

/* The branch that the call names, or NULL if it names none. An unknown node is an error. */
extern const LoadedBranch *read_root_branch(FunctionCallInfo fcinfo, const Shape *shape,
											List *measures, bool with_rest);

#endif
