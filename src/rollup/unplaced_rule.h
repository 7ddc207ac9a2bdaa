/* Applies a measure's argument "unplaced" to what was counted. */
#ifndef HIERROLL_ROLLUP_UNPLACED_RULE_H
#define HIERROLL_ROLLUP_UNPLACED_RULE_H

#include "argument/measure.h"
#include "rollup/unplaced.h"

typedef struct PeriodFinding
{
	FactSpan facts;
	Period through;	  /* AFTER_ALL_PERIODS without one */
	PeriodRange rows; /* the periods that have them */
} PeriodFinding;

typedef struct MeasureFinding
{
	const Measure *measure;
	const char *type; /* of a stored measure; else NULL */
	Unplaced unplaced;
	PeriodFinding periods; /* of a stored measure that has them */
	int sum_scale;		   /* the decimals that a stored sum shows; else 0 */
} MeasureFinding;

/* Whether each link_to is the id. */
extern bool measure_links_to_id(const Shape *shape, const Measure *measure);

/* Whether the rule asks for a warning or an error. */
extern bool unplaced_is_problem(const Shape *shape, const MeasureFinding *finding);

/*
 * Gives one error or one warning for all the findings that are problems. `hierarchy` is the
 * qualified name of a stored one, or NULL.
 */
extern void unplaced_report(const Shape *shape, const List *findings, const char *hierarchy);

#endif
