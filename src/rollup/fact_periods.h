/* The span of all of a measure's facts, for a caller who rolls up only some of them. */
#ifndef HIERROLL_ROLLUP_FACT_PERIODS_H
#define HIERROLL_ROLLUP_FACT_PERIODS_H

#include "argument/measure.h"

/* Leaves out the facts after that period. It takes a scan, unless fact_time has an index. */
extern PeriodRange periods_of_facts(const Measure *measure, Period through);

#endif
