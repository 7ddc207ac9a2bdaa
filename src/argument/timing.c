/* Checks fact_time and the arguments that depend on it, and which of them go together. */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"
#include "argument/keytype.h"
#include "argument/timing.h"
#include "pg/call_argument.h"
#include "pg/cast.h"

static const char *const unit_names[] = {[EVERY_DAY] = "day",
										 [EVERY_WEEK] = "week",
										 [EVERY_MONTH] = "month",
										 [EVERY_QUARTER] = "quarter",
										 [EVERY_YEAR] = "year"};
static const char *const over_time_names[] = {[OVER_PERIOD] = "period",
											  [OVER_YEAR_TO_DATE] = "year_to_date",
											  [OVER_RUNNING] = "running",
											  [OVER_LATEST] = "latest"};
static const char *const as_of_names[] = {[AS_OF_CURRENT] = "current",
										  [AS_OF_FACT_TIME] = "fact_time",
										  [AS_OF_PERIOD_END] = "period_end"};

TimingSpec
timing_arguments(FunctionCallInfo fcinfo)
{
	NullableDatum month = optional_argument(fcinfo, "fiscal_year_starts");

	if (!month.isnull &&
		(DatumGetInt32(month.value) < 1 || DatumGetInt32(month.value) > MONTHS_PER_YEAR))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"fiscal_year_starts\" must be between 1 and 12"),
				errhint("Give the number of the year's first month, such as 4 for April."));
	return (TimingSpec){
		.fact_time = optional_text(fcinfo, "fact_time"),
		.every = optional_text(fcinfo, "every"),
		.over_time = optional_text(fcinfo, "over_time"),
		.latest_per = optional_text(fcinfo, "latest_per"),
		.fiscal_year_starts = month.isnull ? 0 : DatumGetInt32(month.value),
		.through = optional_text(fcinfo, "through"),
		.as_of = optional_text(fcinfo, "as_of"),
	};
}

static void
check_needs(bool is_given, const char *argument, bool has_other, const char *other,
			const char *example)
{
	if (is_given && !has_other)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"%s\" needs \"%s\"", argument, other),
				errhint("Give that too, as in %s.", hint_argument(other, example)));
}

static void
check_combination(const TimingSpec *spec, const Shape *shape, const TimeRules *rules)
{
	bool has_every = spec->every != NULL;
	bool asks_for_history = rules->as_of != AS_OF_CURRENT;

	check_needs(has_every, "every", spec->fact_time != NULL, "fact_time", "posted_on");
	check_needs(rules->over_time != OVER_PERIOD, "over_time", has_every, "every", "month");
	check_needs(spec->through != NULL, "through", has_every, "every", "month");
	check_needs(spec->fiscal_year_starts > 1, "fiscal_year_starts", has_every, "every", "month");
	check_needs(spec->latest_per != NULL, "latest_per", rules->over_time == OVER_LATEST,
				"over_time", "latest");
	check_needs(asks_for_history, "as_of", spec->fact_time != NULL, "fact_time", "posted_on");
	check_needs(asks_for_history, "as_of", shape->validity != NULL, "valid_during",
				"valid_from, valid_to");
	check_needs(rules->as_of == AS_OF_PERIOD_END, "as_of", has_every, "every", "month");
}

static TimeRules
read_rules(TimingSpec *spec, const Shape *shape)
{
	TimeRules rules = {.calendar.first_month = spec->fiscal_year_starts =
						   Max(spec->fiscal_year_starts, 1)};

	rules.calendar.unit = argument_choice("every", &spec->every, unit_names, lengthof(unit_names));
	rules.over_time =
		argument_choice("over_time", &spec->over_time, over_time_names, lengthof(over_time_names));
	rules.as_of = argument_choice("as_of", &spec->as_of, as_of_names, lengthof(as_of_names));
	check_combination(spec, shape, &rules);

	spec->over_time = spec->every ? over_time_names[rules.over_time] : NULL;
	if (spec->as_of == NULL && shape->validity != NULL)
		rules.as_of = rules.over_time == OVER_RUNNING || rules.over_time == OVER_LATEST
						  ? AS_OF_PERIOD_END
						  : AS_OF_FACT_TIME;
	rules.history_is_local = shape->validity == NULL || validity_is_local(shape->validity);
	return rules;
}

PeriodScheme
timing_spec_calendar(const TimingSpec *spec)
{
	const char *every = spec->every;

	return (PeriodScheme){argument_choice("every", &every, unit_names, lengthof(unit_names)),
						  spec->fiscal_year_starts};
}

bool
timing_spec_climbs_history(const TimingSpec *spec, const ShapeSpec *shape)
{
	return shape->valid_during != NULL && spec->fact_time != NULL &&
		   (spec->as_of == NULL || strcmp(spec->as_of, as_of_names[AS_OF_CURRENT]) != 0);
}

/* No one cast serves for integers: as text, the month 201203 is read as 3 December 2020. */
static char *
hint_time(const SqlExpr *time)
{
	Oid type = getBaseType(time->type);
	const char *key = type == INT8OID ? psprintf("%s::integer", time->written) : time->written;
	const char *day = psprintf("make_date(%1$s / 10000, %1$s / 100 %% 100, %1$s %% 100)", key);
	const char *month = psprintf("make_date(%1$s / 100, %1$s %% 100, 1)", key);

	if (!is_integer_type(type))
		return psprintf("Cast it, as in %s.", hint_cast("fact_time", time, DATEOID));
	return psprintf("For a day such as 20251231, give %s. For a month such as 202512, give %s.",
					hint_replacement("fact_time", time, day),
					hint_replacement("fact_time", time, month));
}

static SqlExpr *
check_fact_time(const Scope *facts, const char *text)
{
	SqlExpr *time = argument_expression(facts, "fact_time", text);

	if (!is_time_type(getBaseType(time->type)))
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("invalid argument \"fact_time\": must be a date or a timestamp, not of type %s",
				   format_type_be(time->type)),
			errhint("%s", hint_time(time)));
	return time;
}

/* The engine finds periods by itself. This is the same in SQL, for those who list facts. */
static SqlExpr *
period_expression(const Scope *facts, const SqlExpr *time, PeriodScheme calendar)
{
	const char *shift = psprintf("pg_catalog.make_interval(months => %d)",
								 period_months(calendar.unit) > 1 ? calendar.first_month - 1 : 0);
	SqlExpr *period = argument_expression(
		facts, "fact_time",
		psprintf("(pg_catalog.date_trunc('%1$s', %2$s::pg_catalog.timestamp OPERATOR(pg_catalog.-) "
				 "%3$s) OPERATOR(pg_catalog.+) %3$s)::pg_catalog.date",
				 unit_names[calendar.unit], time->sql, shift));

	period->name = "period";
	return period;
}

/* As an expression, 2025-06-30 would be a subtraction. */
static bool
is_bare_date(const char *text)
{
	int length = 0;

	return sscanf(text, " %*4[0-9]-%*2[0-9]-%*2[0-9] %n", &length) == 0 && length > 0 &&
		   text[length] == '\0';
}

static SqlExpr *
check_through(const char *text)
{
	Scope *nothing = scope_create((RowSource){.query = "SELECT"}, "constant", NULL);
	SqlExpr *through = argument_expression(nothing, "through",
										   is_bare_date(text) ? quote_literal_cstr(text) : text);

	if (!is_time_type(getBaseType(through->type)) && getBaseType(through->type) != TEXTOID)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("invalid argument \"through\": must be a date, not of type %s",
				   format_type_be(through->type)),
			errhint("Give a day, as in through => '2025-12-31', or through => 'current_date'."));
	if (contain_volatile_functions((Node *) through->query))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid argument \"through\": it could change during a call"),
				errhint("Use current_date for today, or declare the function STABLE."));
	return cast_expression(through, DATEOID);
}

Timing *
timing_check(TimingSpec *spec, const Shape *shape, const Scope *facts, Aggregate aggregate,
			 List *group_by)
{
	TimeRules rules = read_rules(spec, shape);
	Timing *timing;

	if (spec->fact_time == NULL)
		return NULL;
	if (rules.over_time != OVER_PERIOD && aggregate != AGGREGATE_SUM &&
		aggregate != AGGREGATE_COUNT)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("over_time => '%s' cannot be combined with aggregate => '%s'",
					   spec->over_time, aggregate_info(aggregate)->name),
				errhint("Use sum or count, or over_time => 'period'."));

	timing = palloc(sizeof(Timing));
	*timing =
		(Timing){rules, check_fact_time(facts, spec->fact_time), .last_period = AFTER_ALL_PERIODS,
				 .only_period = ANY_PERIOD, .judged_until = BEFORE_ALL_PERIODS};
	timing->rules.time_type = getBaseType(timing->fact_time->type);
	if (spec->every != NULL)
		timing->period = period_expression(facts, timing->fact_time, rules.calendar);
	if (rules.over_time == OVER_LATEST)
		timing->latest_per =
			spec->latest_per ? argument_list(facts, "latest_per", spec->latest_per) : group_by;
	check_hashable(timing->latest_per, "latest_per");
	if (spec->through != NULL)
		timing->through = check_through(spec->through);
	return timing;
}

static void
take_day(TupleTableSlot *row, void *day)
{
	*(DateADT *) day = row->tts_isnull[0] ? DATEVAL_NOEND : DatumGetDateADT(row->tts_values[0]);
}

Period
timing_last_period(const Timing *timing)
{
	DateADT day = 0;
	Period last;

	if (timing->through == NULL || timing->last_period != AFTER_ALL_PERIODS)
		return timing->last_period;
	query_read_typed(psprintf("SELECT %s", timing->through->sql), NULL, NULL,
					 list_make1_oid(DATEOID), take_day, &day);
	last = period_of_day(timing->rules.calendar, day);
	if (last == BEFORE_ALL_PERIODS || last == AFTER_ALL_PERIODS)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid argument \"through\": it is null or infinite"),
			errhint("Give a day in the last period, or leave it out to end with the latest fact."));
	return last;
}

/* A date's text would depend on DateStyle. */
static char *
first_day_sql(const Timing *timing, Period period)
{
	if (period <= BEFORE_ALL_PERIODS || period >= AFTER_ALL_PERIODS)
		return psprintf("'%sinfinity'::pg_catalog.date", period < 0 ? "-" : "");
	return psprintf("('2000-01-01'::pg_catalog.date OPERATOR(pg_catalog.+) %d)",
					period_first_day(timing->rules.calendar, period));
}

char *
timing_in_periods_sql(const Timing *timing, const char *time, PeriodRange periods)
{
	return psprintf("(%1$s OPERATOR(pg_catalog.>=) %2$s AND %1$s OPERATOR(pg_catalog.<) %3$s)",
					time, first_day_sql(timing, periods.first),
					first_day_sql(timing, periods.last + 1));
}
