/*
 * A sum shows the largest scale among all its measure's values, and an average at least the largest
 * among its own. Removing a value may lower either, which the stored numbers alone do not show.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/numeric.h"

#include "argument/key_sql.h"
#include "fold/amount.h"
#include "pg/query.h"
#include "stored/incremental/measures/decimals.h"
#include "stored/incremental/measures/delta_rows.h"
#include "stored/incremental/nodes/linked_shape.h"

#define COUNT_DIGITS 12

/* This many values of a scale are looked at, in search of one that is linked. */
#define SCALE_SAMPLE 100

/*
 * An average has at least as many decimals as any of its inputs. A maximum cannot be undone, but a
 * count for each scale can, and one long number holds them all, in COUNT_DIGITS digits each.
 * Division shows no more than NUMERIC_MAX_DISPLAY_SCALE decimals.
 */
char *
scale_counter(const SqlExpr *value)
{
	return psprintf(
		"CASE WHEN pg_catalog.scale(%1$s) OPERATOR(pg_catalog.>) %2$d "
		"THEN pg_catalog.textcat('1e', pg_catalog.int4mul(%3$d, pg_catalog.int4mi("
		"least(pg_catalog.scale(%1$s), %4$d), %5$d))::pg_catalog.text)::pg_catalog.numeric END",
		value->sql, SHORT_SCALE, COUNT_DIGITS, NUMERIC_MAX_DISPLAY_SCALE, SHORT_SCALE + 1);
}

Datum
scale_count(Datum value)
{
	int scale = value_is_finite(value) ? numeric_shown_scale(DatumGetNumeric(value)) : 0;

	if (scale <= SHORT_SCALE)
		return NumericGetDatum(int64_to_numeric(0));
	return DirectFunctionCall3(
		numeric_in,
		CStringGetDatum(psprintf(
			"1e%d", COUNT_DIGITS * (Min(scale, NUMERIC_MAX_DISPLAY_SCALE) - SHORT_SCALE - 1))),
		ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}

int
largest_long_scale(Datum scales)
{
	int digits = strlen(DatumGetCString(DirectFunctionCall1(numeric_out, scales)));

	return SHORT_SCALE + 1 + (digits - 1) / COUNT_DIGITS;
}

bool
scale_is_in_use(const Shape *shape, const Measure *measure, int scale)
{
	const Timing *timing = measure->timing;
	const char *is_in_time =
		has_periods(timing)
			? timing_in_periods_sql(timing, guarded_sql(timing->fact_time, measure->fact_filter),
									(PeriodRange){BEFORE_ALL_PERIODS, timing_last_period(timing)})
			: "true";
	const char *sample = psprintf(
		"(SELECT * FROM %s WHERE pg_catalog.scale(%s) OPERATOR(pg_catalog.=) %d AND %s LIMIT %d)",
		measure->facts->from, guarded_sql(measure->value, measure->fact_filter), scale, is_in_time,
		SCALE_SAMPLE);
	LinkedRows linked = {measure, sample, SCALE_SAMPLE};

	return query_count(psprintf("%s LIMIT 1", linked_nodes_query(shape, list_make1(&linked), NULL)),
					   NULL) > 0;
}
