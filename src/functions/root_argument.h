/* The argument "root" of flatten, rollup and explode. */
#ifndef HIERROLL_FUNCTIONS_ROOT_ARGUMENT_H
#define HIERROLL_FUNCTIONS_ROOT_ARGUMENT_H

#include "hierarchy/loaded_branch.h"

/* One of the functions in loaded_branch.h. */
typedef LoadedBranch *(*BranchReader)(const Shape *shape, const TypedId *top, List *measures);

/* The branch that the call names, or NULL if it names none. An unknown node is an error. */
extern const LoadedBranch *read_root_branch(FunctionCallInfo fcinfo, const Shape *shape,
											List *measures, BranchReader read);

#endif
