/* Keeps the transitive closure of "comes before" among executables. */
#include "postgres.h"

#include "miscadmin.h"

#include "pipeline/plan/partial_order.h"

PartialOrder *
partial_order_create(const PipelinePlan *plan)
{
	PartialOrder *order = palloc(sizeof(PartialOrder));

	order->count = list_length(plan->executables);
	order->before = palloc0(order->count * sizeof(Bitmapset *));
	return order;
}

bool
is_at_or_before(const PartialOrder *order, int one, int other)
{
	Assert(one < order->count && other < order->count);
	return one == other || bms_is_member(one, order->before[other]);
}

bool
precede(PartialOrder *order, const Executable *first, const Executable *then)
{
	Bitmapset **before = order->before;

	CHECK_FOR_INTERRUPTS();
	if (is_at_or_before(order, then->position, first->position))
		return false;
	for (int i = 0; i < order->count; i++)
		if (is_at_or_before(order, then->position, i))
			before[i] = bms_add_member(bms_add_members(before[i], before[first->position]),
									   first->position);
	Assert(!bms_is_member(then->position, before[then->position]));
	return true;
}

int
count_preceding(const PartialOrder *order, const Executable *executable)
{
	return bms_num_members(order->before[executable->position]);
}
