/* The one table of the aggregates and their properties. */
#include "postgres.h"

#include "fold/aggregate.h"

const AggregateInfo aggregate_infos[AGGREGATES] = {
	[AGGREGATE_SUM] = {.name = "sum",
					   .partial = AGGREGATE_SUM,
					   .is_numeric = true,
					   .is_invertible = true,
					   .empty_is_zero = true},
	[AGGREGATE_COUNT] = {.name = "count",
						 .partial = AGGREGATE_COUNT,
						 .is_invertible = true,
						 .empty_is_zero = true},
	[AGGREGATE_MIN] = {.name = "min", .partial = AGGREGATE_MIN, .is_numeric = true},
	[AGGREGATE_MAX] = {.name = "max", .partial = AGGREGATE_MAX, .is_numeric = true},
	[AGGREGATE_AVG] = {.name = "avg",
					   .partial = AGGREGATE_SUM,
					   .is_numeric = true,
					   .is_invertible = true},
	[AGGREGATE_COUNT_DISTINCT] = {.name = "count_distinct",
								  .partial = AGGREGATE_COUNT,
								  .is_distinct = true,
								  .is_invertible = true,
								  .empty_is_zero = true}};

Aggregate
aggregate_by_name(const char *name)
{
	for (Aggregate aggregate = 0; aggregate < AGGREGATES; aggregate++)
		if (pg_strcasecmp(name, aggregate_info(aggregate)->name) == 0)
			return aggregate;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid argument \"aggregate\": \"%s\" is not known", name),
			errhint("Use sum, count, min, max, avg or count_distinct."));
}
