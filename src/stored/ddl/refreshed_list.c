/* Makes and fills the lists of refreshed measures. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"

#include "pg/ddl.h"
#include "pg/strings.h"
#include "registry/owned_table.h"
#include "registry/recognise.h"
#include "registry/yielding_relation.h"
#include "rollup/unplaced_rule.h"
#include "stored/ddl/refreshed_list.h"
#include "stored/measure_table.h"

static YieldingRelation
list_of(const StoredObject *object, const StoredMeasure *measure)
{
	return (YieldingRelation){object, measure->target_schema,
							  psprintf("%s_measures", measure->target_name), is_refreshed_list};
}

/* The statement has the measures' names as $1. */
static void
write_list(const char *sql, const List *measures)
{
	QueryInputs inputs = {0};

	query_add_param(&inputs, TEXTARRAYOID, strings_to_array(stored_measure_types(measures)), false);
	query_write(sql, &inputs, NULL, NULL);
}

static void
add_to_list(const char *list, const List *measures)
{
	write_list(psprintf("INSERT INTO %s (measure_type) SELECT pg_catalog.unnest($1) "
						"ON CONFLICT DO NOTHING",
						list),
			   measures);
}

static void
set_on_list(const char *list, const StoredMeasure *measure, Period through)
{
	const Timing *timing = measure->measure->timing;
	bool is_open = !has_periods(timing) || through == AFTER_ALL_PERIODS;
	QueryInputs inputs = {0};

	query_add_param(&inputs, TEXTOID, CStringGetTextDatum(measure->type), false);
	query_add_param(
		&inputs, DATEOID,
		DateADTGetDatum(is_open ? 0 : period_first_day(timing->rules.calendar, through)), is_open);
	query_write(psprintf("INSERT INTO %s AS l (measure_type, last_period) VALUES ($1, $2) "
						 "ON CONFLICT (measure_type) DO UPDATE SET last_period = $2 "
						 "WHERE l.last_period IS DISTINCT FROM $2",
						 list),
				&inputs, NULL, NULL);
}

/* The names are public anyway, and under a policy the view's readers need to read them. */
static const char *
create_list(const YieldingRelation *list)
{
	OwnedColumn *type = owned_column("measure_type", TEXTOID, InvalidOid, "the measure's name");
	OwnedColumn *last_period = owned_column("last_period", DATEOID, InvalidOid,
											"the period that \"through\" gave at the last refresh");
	OwnedTable table = {.schema = list->schema,
						.name = yielding_relation_free_name(list),
						.comment = REFRESHED_LIST_COMMENT,
						.columns = list_make2(type, last_period),
						.key_kind = OWNED_KEY_PRIMARY,
						.key = list_make1(type)};

	owned_table_define(list->object, &table);
	yielding_relation_record(list, table.name, NULL);
	run_ddl("GRANT SELECT ON %s TO PUBLIC", owned_table_name(&table));
	return owned_table_name(&table);
}

const char *
refreshed_list_define(const StoredObject *object, const List *measures)
{
	YieldingRelation list = list_of(object, linitial(measures));
	const char *name = yielding_relation_find(&list);
	List *refreshed = NIL;
	ListCell *cell;

	foreach (cell, measures)
		if (((StoredMeasure *) lfirst(cell))->refreshed)
			refreshed = lappend(refreshed, lfirst(cell));
	if (name == NULL)
	{
		name = create_list(&list);
		add_to_list(name, refreshed);
		return name;
	}
	name = quote_qualified_identifier(list.schema, name);
	write_list(psprintf("DELETE FROM %s WHERE measure_type OPERATOR(pg_catalog.<>) ALL ($1)", name),
			   refreshed);
	return name;
}

void
refreshed_list_drop(const StoredObject *object, const StoredMeasure *measure)
{
	YieldingRelation list = list_of(object, measure);

	yielding_relation_drop(&list);
}

void
refreshed_lists_add(const StoredHierarchy *stored, const List *measures, const List *findings)
{
	ListCell *cell;
	ListCell *finding;

	forboth (cell, measures, finding, findings)
	{
		StoredMeasure *measure = lfirst(cell);
		YieldingRelation list;
		const char *name;

		if (measure->target_name == NULL || measures_beside(stored, measure) == NIL)
			continue;
		list = list_of(stored->object, measure);
		name = yielding_relation_find(&list);
		if (name != NULL)
			set_on_list(quote_qualified_identifier(list.schema, name), measure,
						((MeasureFinding *) lfirst(finding))->periods.through);
	}
}
