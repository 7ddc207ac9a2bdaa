/*
 * Records which executables come before which, and refuses to form a loop. Both the order of
 * writing and the order of reading are built on it.
 */
#ifndef HIERROLL_PIPELINE_PLAN_PARTIAL_ORDER_H
#define HIERROLL_PIPELINE_PLAN_PARTIAL_ORDER_H

#include "pipeline/plan/executable.h"

typedef struct PartialOrder
{
	int count;
	Bitmapset **before; /* by position: all that come earlier, directly or not */
} PartialOrder;

extern PartialOrder *partial_order_create(const PipelinePlan *plan);

/* Records that one comes before the other. Returns false instead if that would make a loop. */
extern bool precede(PartialOrder *order, const Executable *first, const Executable *then);

/* This takes two positions. */
extern bool is_at_or_before(const PartialOrder *order, int one, int other);
extern int count_preceding(const PartialOrder *order, const Executable *executable);

#endif
