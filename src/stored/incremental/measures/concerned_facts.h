/*
 * The rows that a measure must take out and put in again: those that have changed, those whose
 * links have, and all that share a fact_id, a distinct value or a key of latest_per with any of
 * these. More would do no harm.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_CONCERNED_FACTS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_CONCERNED_FACTS_H

#include "hierarchy/key_lookup.h"
#include "rollup/unplaced_rule.h"
#include "stored/incremental/measures/changed_links.h"

typedef struct ConcernedFacts
{
	const char *obstacle; /* why they cannot be found at less cost than all the facts; or NULL */
	RowVersions versions;

	/* A FROM item without an alias that has the rows of both versions, and their number. */
	const char *rows;
	int64 count;
} ConcernedFacts;

/*
 * The finding is the measure's last, and the periods are those that `through` has let in since. It
 * gives up past the limit of the changes.
 */
extern ConcernedFacts concerned_facts_find(Changes *changes, const Shape *shape,
										   const MeasureFinding *finding, ChangedLinks links,
										   PeriodRange new_periods);

/* The measure, or one of its state parts, over one version of the rows. */
extern Measure *measure_over_rows(const Changes *changes, const Measure *measure,
								  const RowStore *rows, Period through);

/* These find the measure's facts by a key, and by a value of the nth link's link_to. */
extern KeyLookup *facts_by_key(const Measure *measure, const List *key);
extern KeyLookup *facts_by_link(const Measure *measure, int nth);

/* Whether no fact of the measure can be linked to more than one node. */
extern bool facts_have_one_node(const Shape *shape, const Measure *measure);

#endif
