/* Decides which measures share a scan, writes its select list, and gives out the results. */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "utils/builtins.h"

#include "argument/key_sql.h"
#include "argument/local_copy.h"
#include "rollup/remote.h"
#include "rollup/rollup.h"
#include "rollup/scan.h"
#include "rollup/series_rows.h"

/* A select list holds 1664 columns, so further measures get a scan of their own. */
#define MAX_SHARED_COLUMNS 1000

struct Rollup
{
	const Measure *measure;
	FactReader *reader;
	const Hierarchy *hierarchy;
	PeriodRange periods;
	SeriesRows *rows; /* NULL if the fold's own will do */
};

/* Whether the columns are selected already, from that place on. */
static bool
are_selected_at(const FactScan *scan, const List *columns, int first)
{
	for (int i = 0; i < list_length(columns); i++)
	{
		const SqlExpr *column = list_nth(columns, i);

		if (strcmp(column->sql, ((SqlExpr *) list_nth(scan->select, first + i))->sql) != 0 ||
			contain_volatile_functions(expression_tree(column)))
			return false;
	}
	return true;
}

static int
select_all(FactScan *scan, const List *exprs, const SqlExpr *guard)
{
	int end = list_length(scan->select);
	List *columns = NIL;
	ListCell *cell;

	if (exprs == NIL)
		return NO_COLUMN;
	foreach (cell, exprs)
	{
		SqlExpr *column = palloc(sizeof(SqlExpr));

		/* A filter also keeps its measure's expressions from rows that they would fail on. */
		*column = *(SqlExpr *) lfirst(cell);
		column->sql = guarded_unless_column_sql(column, guard);
		columns = lappend(columns, column);
	}
	for (int first = 0; first + list_length(columns) <= end; first++)
		if (are_selected_at(scan, columns, first))
			return first;
	scan->select = list_concat(scan->select, columns);
	return end;
}

static FactColumns
select_measure(FactScan *scan, const Measure *measure, SqlExpr *filter)
{
	FactColumns columns = {.counts = NO_COLUMN};

	columns.filter = select_all(scan, filter ? list_make1(filter) : NIL, NULL);
	columns.links = select_all(scan, measure_link_parts(measure), filter);
	columns.groups = select_all(scan, measure->group_by, filter);
	columns.value =
		select_all(scan, measure->value ? list_make1(scanned_value(measure)) : NIL, filter);
	columns.fact_id = select_all(scan, measure->fact_id, filter);
	columns.routing.time = select_all(scan, routing_time_parts(measure), filter);
	columns.routing.latest_per = select_all(scan, routing_latest_per_parts(measure), filter);
	columns.routing.counterparty = select_all(scan, routing_counterparty_parts(measure), filter);
	return columns;
}

static int
column_count(const Measure *measure)
{
	FactScan scan = {0};

	select_measure(&scan, measure, measure->fact_filter);
	return list_length(scan.select);
}

/* The distinct filters, any of which lets a row through; NIL if a measure has none. */
static List *
distinct_filters(const List *rollups)
{
	List *filters = NIL;
	ListCell *cell;

	foreach (cell, rollups)
	{
		const SqlExpr *filter = ((Rollup *) lfirst(cell))->measure->fact_filter;

		if (filter == NULL)
			return NIL;
		filters = list_append_unique(filters, makeString(pstrdup(filter->sql)));
	}
	return filters;
}

/* Looks among the rollups that have their readers. A fact_id needs a linker of its own. */
static int
link_set_of(const List *rollups, const Rollup *rollup, FactColumns columns)
{
	const Linker *linker = hierarchy_attachment(rollup->hierarchy, rollup->measure)->linker;

	if (rollup->measure->fact_id != NIL)
		return 0;
	for (int i = 0;; i++)
	{
		const Rollup *other = list_nth(rollups, i);

		if (other->reader == NULL || (other->reader->plan.columns.link_set != 0 &&
									  other->reader->plan.columns.filter == columns.filter &&
									  other->reader->plan.columns.links == columns.links &&
									  linkers_are_alike(other->reader->linker, linker)))
			return i + 1;
	}
}

static void
scan_facts(const Hierarchy *hierarchy, const List *rollups)
{
	FactScan scan = {((Rollup *) linitial(rollups))->measure->facts};
	List *filters = distinct_filters(rollups);
	StringInfoData where;
	LocalCopy copy;
	List *measures = NIL;
	ErrorContextCallback context;
	ListCell *cell;

	initStringInfo(&where);
	foreach (cell, filters)
		appendStringInfo(&where, " %s %s", where.len > 0 ? "OR" : "WHERE", strVal(lfirst(cell)));
	scan.where = where.data;

	foreach (cell, rollups)
	{
		Rollup *rollup = lfirst(cell);
		SqlExpr *own_filter = list_length(filters) == 1 ? NULL : rollup->measure->fact_filter;
		FactColumns columns = select_measure(&scan, rollup->measure, own_filter);

		columns.link_set = link_set_of(rollups, rollup, columns);
		measures = lappend(measures, unconstify(Measure *, rollup->measure));
		measures_context_begin(&context, list_make1(llast(measures)));
		rollup->reader = fact_reader_create(hierarchy, rollup->measure, columns);
		measures_context_end(&context);
		scan.readers = lappend(scan.readers, rollup->reader);
		scan.is_local |=
			rollup->reader->routing != NULL && !routing_can_be_shared(rollup->reader->routing);
	}
	fact_readers_join(scan.readers);
	measures_context_begin(&context, measures);
	copy = local_copy_begin(scan.facts, expression_list_sql(scan.select), scan.where);
	scan.facts = copy.scope;
	fact_scan_fold(&scan, hierarchy->forest);
	local_copy_end(copy);
	measures_context_end(&context);
}

/* Takes the first rollup off the list, with those that can share its scan. */
static List *
take_sharing(List **waiting)
{
	const char *from = ((Rollup *) linitial(*waiting))->measure->facts->from;
	List *sharing = NIL;
	int columns = 0;
	ListCell *cell;

	foreach (cell, *waiting)
	{
		Rollup *rollup = lfirst(cell);

		if (strcmp(rollup->measure->facts->from, from) != 0)
			continue;
		columns += column_count(rollup->measure);
		if (sharing != NIL && columns > MAX_SHARED_COLUMNS)
			break;
		sharing = lappend(sharing, rollup);
		*waiting = foreach_delete_current(*waiting, cell);
	}
	return sharing;
}

List *
rollups_scan(const Hierarchy *hierarchy, List *measures)
{
	List *rollups = NIL;
	List *waiting = NIL;
	ErrorContextCallback context;
	ListCell *cell;

	foreach (cell, measures)
	{
		Rollup *rollup = palloc0(sizeof(Rollup));

		rollup->measure = lfirst(cell);
		rollup->hierarchy = hierarchy;
		rollups = lappend(rollups, rollup);
		measures_context_begin(&context, list_make1(lfirst(cell)));
		rollup->reader = read_remote_groups(hierarchy, rollup->measure);
		measures_context_end(&context);
		if (rollup->reader == NULL)
			waiting = lappend(waiting, rollup);
	}
	while (waiting != NIL)
		scan_facts(hierarchy, take_sharing(&waiting));

	foreach (cell, rollups)
	{
		measures_context_begin(&context,
							   list_make1(list_nth(measures, foreach_current_index(cell))));
		fact_reader_end_scan(((Rollup *) lfirst(cell))->reader);
		measures_context_end(&context);
	}
	return rollups;
}

FactSpan
rollup_fact_span(const Rollup *rollup)
{
	return has_periods(rollup->measure->timing) ? rollup->reader->routing->dating->span
												: (FactSpan){NO_PERIOD_RANGE};
}

Period
rollup_through(const Rollup *rollup)
{
	return has_periods(rollup->measure->timing) ? rollup->reader->routing->dating->plan.last_period
												: AFTER_ALL_PERIODS;
}

PeriodRange
rollup_own_periods(const Rollup *rollup)
{
	return period_range_through(rollup_fact_span(rollup).periods, rollup_through(rollup));
}

void
rollup_finish(Rollup *rollup, PeriodRange periods)
{
	const Measure *measure = rollup->measure;
	FactReader *reader = rollup->reader;
	ErrorContextCallback context;

	measures_context_begin(&context, list_make1(unconstify(Measure *, measure)));
	fact_reader_finish(reader, hierarchy_attachment(rollup->hierarchy, measure)->weights, periods);
	rollup->periods = measure->spec.is_tally ? (PeriodRange){0, 0} : periods;
	if (!measure->by_bucket && (has_periods(measure->timing) || climbs_history(measure->timing)))
		rollup->rows = series_rows_create(
			&(SeriesSource){reader->fold, rollup->hierarchy->forest, reader->routing,
							measure->groups != NIL, fact_reader_series_count(reader),
							rollup->periods, measure->weight ? rollup_scale(rollup) : ANY_SCALE});
	measures_context_end(&context);
}

List *
rollup_measures(const Hierarchy *hierarchy, List *measures)
{
	List *rollups = rollups_scan(hierarchy, measures);
	ListCell *cell;

	foreach (cell, rollups)
		rollup_finish(lfirst(cell), rollup_own_periods(lfirst(cell)));
	return rollups;
}

uint64
rollup_fact_count(const Rollup *rollup)
{
	return rollup->reader->rows;
}

Unplaced
rollup_unplaced(const Rollup *rollup)
{
	return rollup->reader->unplaced.found;
}

int64
rollup_bucket(const Rollup *rollup, Bucket bucket, Numeric *value)
{
	const BucketTotal *total = &rollup->reader->buckets.totals[bucket];
	RollupRow row;

	Assert(rollup->measure->by_bucket);
	fold_row(rollup->reader->fold, bucket, &row);
	*value = row.nulls[OWN_FACTS] ? NULL : DatumGetNumeric(row.values[OWN_FACTS]);
	if (rollup->measure->aggregate == AGGREGATE_SUM)
		*value = numeric_with_scale(*value, total->scale);
	return total->facts;
}

/* Under history, the fold also gets amounts that weights have given more decimals. */
int
rollup_scale(const Rollup *rollup)
{
	const Measure *measure = rollup->measure;

	if (measure->weight != NULL && climbs_history(measure->timing))
		return Max(rollup->reader->routing->router->scale, measure->scale);
	return fold_scale(rollup->reader->fold);
}

bool
rollup_next(Rollup *rollup, RollupRow *row)
{
	return rollup->rows ? series_rows_next(rollup->rows, row)
						: fold_next(rollup->reader->fold, row);
}

void
rollup_row_of(Rollup *rollup, int32 node, RollupRow *row)
{
	Assert(rollup->measure->groups == NIL);
	if (rollup->rows != NULL)
		series_rows_of(rollup->rows, node, row);
	else
		fold_row(rollup->reader->fold, node, row);
}

void
rollup_group_values(const Rollup *rollup, int32 group, Datum *values, bool *nulls)
{
	const Measure *measure = rollup->measure;
	const KeyMap *series = rollup->reader->groups;

	if (has_periods(measure->timing))
	{
		int32 periods = period_count(rollup->periods);

		values[list_length(measure->group_by)] = DateADTGetDatum(period_first_day(
			measure->timing->rules.calendar, rollup->periods.first + group % periods));
		nulls[list_length(measure->group_by)] = measure->spec.is_tally;
		group /= periods;
	}
	if (series != NULL)
		key_decode(series->keys.layout, key_at(&series->keys, group).words, values, nulls);
}

/* The place in the range of the period that begins on that day, or -1. */
static int32
find_period(const Rollup *rollup, DateADT day)
{
	PeriodScheme calendar = rollup->measure->timing->rules.calendar;
	Period period = period_of_day(calendar, day);

	if (period < rollup->periods.first || period > rollup->periods.last ||
		period_first_day(calendar, period) != day)
		return -1;
	return period - rollup->periods.first;
}

int32
rollup_find_group(const Rollup *rollup, const Datum *values, const bool *nulls)
{
	int last = list_length(rollup->measure->group_by);
	KeyList *probe = &rollup->reader->batch_groups;
	int32 series = 0;
	int32 period;

	if (rollup->reader->groups != NULL)
	{
		key_list_clear(probe);
		key_list_add_values(probe, values, nulls);
		keymap_lookup(rollup->reader->groups, probe, &series);
	}
	if (series < 0 || !has_periods(rollup->measure->timing))
		return series;
	if (rollup->measure->spec.is_tally)
		return nulls[last] ? series : -1;
	period = nulls[last] ? -1 : find_period(rollup, DatumGetDateADT(values[last]));
	return period < 0 ? -1 : series * period_count(rollup->periods) + period;
}
