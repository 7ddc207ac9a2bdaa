/* Reads a report's arguments, and converts its node and groups to the stored tables' types. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "lib/stringinfo.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "pg/call.h"
#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/object.h"
#include "stored/findings.h"
#include "stored/report/selection.h"

bool
convert_id(Datum value, Oid type, Oid id_type, Datum *id)
{
	*id = value;
	if (is_integer_type(type) && is_integer_type(id_type))
		return integer_fits(DatumGetInt64(value), id_type);
	if (type != id_type)
		*id =
			cast_from_text(text_cast_create(id_type), cast_to_text(text_cast_create(type), value));
	return true;
}

void
selection_no_such_node(const Selection *selection)
{
	ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
			errmsg("hierarchy \"%s\" has no node \"%s\"", selection->stored->object->name,
				   selection->node_text),
			errhint("Pass a node_id from the table %s.",
					quote_identifier(stored_relation_name(selection->stored, "node"))));
}

void
selection_wrong_groups(const Selection *selection)
{
	List *names = owned_column_names(selection->groups);

	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("argument \"group_values\" must pick one group of measure \"%s\"",
				   selection->measure->type),
			names
				? errhint("Pass an array with a value for each of: %s.", join_strings(names, ", "))
				: errhint("The measure has no groups, so leave it out."));
}

/* A row is known by its period's first day, but people name a month by its last as often. */
static Datum
first_day_of_period(const Selection *selection, Datum day)
{
	PeriodScheme calendar = timing_spec_calendar(&selection->measure->spec.timing);
	Period period = period_of_day(calendar, DatumGetDateADT(day));

	if (period == BEFORE_ALL_PERIODS || period == AFTER_ALL_PERIODS)
		return day;
	return DateADTGetDatum(period_first_day(calendar, period));
}

void
selection_read_groups(Selection *selection, FunctionCallInfo fcinfo)
{
	NullableDatum array = optional_argument(fcinfo, "group_values");
	QueryInputs values = {0};
	Datum *texts;
	bool *nulls;
	int count;

	if (array.isnull)
		return;
	deconstruct_array(DatumGetArrayTypeP(array.value), TEXTOID, -1, false, TYPALIGN_INT, &texts,
					  &nulls, &count);
	if (count != list_length(selection->groups))
		selection_wrong_groups(selection);
	for (int i = 0; i < count; i++)
	{
		const OwnedColumn *group = list_nth(selection->groups, i);
		char *given = nulls[i] ? "NULL" : TextDatumGetCString(texts[i]);
		Datum value =
			nulls[i] ? 0 : cast_from_text(text_cast_create(group->type), DatumGetTextPP(texts[i]));

		if (i == count - 1 && !nulls[i] && group->type == DATEOID &&
			selection->measure->spec.timing.every != NULL)
			value = first_day_of_period(selection, value);
		selection->group_text = psprintf("%s, %s = %s", selection->group_text, group->name, given);
		query_add_param(&values, group->type, value, nulls[i]);
	}
	selection->group_values = values.params;
}

Selection *
selection_read_measure(FunctionCallInfo fcinfo)
{
	Selection *selection = palloc0(sizeof(Selection));
	StoredHierarchy *stored =
		stored_hierarchy_load(object_find(required_text(fcinfo, "hierarchy"), KIND_HIERARCHY));

	selection->stored = stored;
	selection->group_text = "";
	selection->measure = stored_measure_find(stored, required_text(fcinfo, "measure_type"), false);
	selection->table = measure_table_find(stored, selection->measure);
	selection->groups = group_columns(stored, selection->table, false);
	selection->id_type = stored_id_type(selection->table);
	return selection;
}

Selection *
selection_read(FunctionCallInfo fcinfo, const char *node_argument)
{
	Selection *selection = selection_read_measure(fcinfo);

	if (node_argument != NULL && !optional_argument(fcinfo, node_argument).isnull)
	{
		Datum node = required_argument(fcinfo, node_argument);
		Oid type = argument_type(fcinfo, node_argument);

		selection->node_text = text_to_cstring(cast_to_text(text_cast_create(type), node));
		if (!convert_id(node, type, selection->id_type, &selection->node_id))
			selection_no_such_node(selection);
	}
	selection_read_groups(selection, fcinfo);
	return selection;
}

char *
selection_group_condition(const Selection *selection, const List *group_sql, QueryInputs *inputs)
{
	StringInfoData sql;

	if (selection->group_values == NULL)
		return pstrdup("");
	initStringInfo(&sql);
	for (int i = 0; i < list_length(group_sql); i++)
	{
		const ParamExternData *value = &selection->group_values->params[i];
		const char *group = list_nth(group_sql, i);

		if (value->isnull)
			appendStringInfo(&sql, " AND %s IS NOT DISTINCT FROM NULL", group);
		else
			appendStringInfo(&sql, " AND %s",
							 quote_equality(group,
											psprintf("$%d", query_add_param(inputs, value->ptype,
																			value->value, false)),
											value->ptype));
	}
	return sql.data;
}

char *
selection_fact_condition(const Selection *selection, QueryInputs *inputs)
{
	List *group_sql = NIL;
	ListCell *cell;

	foreach (cell, selection->measure->measure->group_by)
		group_sql = lappend(group_sql, unconstify(char *, ((SqlExpr *) lfirst(cell))->sql));
	return selection_group_condition(selection, group_sql, inputs);
}

Period
selection_period(const Selection *selection)
{
	const Timing *timing = selection->measure->measure->timing;
	const ParamExternData *day;
	Period period;

	if (!has_periods(timing) || selection->group_values == NULL)
		return ANY_PERIOD;
	day = &selection->group_values->params[selection->group_values->numParams - 1];
	period = day->isnull ? BEFORE_ALL_PERIODS
						 : period_of_day(timing->rules.calendar, DatumGetDateADT(day->value));
	return period == AFTER_ALL_PERIODS ? BEFORE_ALL_PERIODS : period;
}

void
selection_narrow_timing(const Selection *selection)
{
	StoredMeasure *measure = selection->measure;
	Timing *timing = measure->measure->timing;

	if (!has_periods(timing))
		return;
	timing->only_period = selection_period(selection);
	if (measure->refreshed)
		timing->judged_until =
			((MeasureFinding *) linitial(
				 findings_load(selection->stored, list_make1(measure))->measures))
				->periods.rows.last;
}
