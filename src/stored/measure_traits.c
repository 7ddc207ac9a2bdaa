/* Tells from a measure's definition how its totals relate to each other. */
#include "postgres.h"

#include "argument/link_key.h"
#include "stored/measure_traits.h"

bool
measure_adds_up(const StoredMeasure *measure)
{
	const char *name = measure->spec.aggregate;

	return aggregate_info(name ? aggregate_by_name(name) : AGGREGATE_SUM)->empty_is_zero;
}

bool
measure_has_shares(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return measure_adds_up(measure) && measure->spec.counterparty == NULL &&
		   !timing_spec_climbs_history(&measure->spec.timing, &stored->spec);
}

static bool
has_one_node_a_fact(const Shape *shape, const Measure *measure)
{
	return measure->fact_id == NIL && list_length(measure->links) == 1 &&
		   link_to_is_id(shape, linitial(measure->link_to)) &&
		   link_array_part(linitial(measure->links), linitial(measure->link_to)) == NO_ARRAY;
}

/* Under a weight, a fact with several nodes is an error. */
bool
total_is_own_plus_children(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const Measure *checked = measure->measure;

	if (!measure_has_shares(stored, measure) || stored->spec.several_parents ||
		aggregate_info(checked->aggregate)->is_distinct)
		return false;
	return checked->weight != NULL || has_one_node_a_fact(stored->shape, checked);
}
