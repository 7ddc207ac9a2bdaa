/* Chooses the matching field of a table that the user did not add. */
#ifndef HIERROLL_PIPELINE_PLAN_IMPLIED_KEY_H
#define HIERROLL_PIPELINE_PLAN_IMPLIED_KEY_H

#include "pipeline/plan/executable.h"

/*
 * Returns NULL if the table has no key that means the same on both sides. If that is because some
 * rows lack it, it sets the request's partial_key.
 */
extern char *implied_matching_field(const Executable *executable, ObjectRequest *request,
									bool keeps_build);

#endif
