/* Makes and fills the lists of refreshed measures. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"

#include "pg/ddl.h"
#include "pg/strings.h"
#include "registry/owned_table.h"
#include "registry/recognise.h"
#include "registry/yielding_relation.h"
#include "stored/ddl/refreshed_list.h"
#include "stored/findings.h"
#include "stored/measure_table.h"

static YieldingRelation
list_of(const StoredObject *object, const StoredMeasure *measure)
{
	return (YieldingRelation){object, measure->target_schema,
							  psprintf("%s_measures", measure->target_name), is_refreshed_list};
}

static void
keep_only(const char *list, const List *measures)
{
	QueryInputs inputs = {0};

	query_add_param(&inputs, TEXTARRAYOID, strings_to_array(stored_measure_types(measures)), false);
	query_write(
		psprintf("DELETE FROM %s WHERE measure_type OPERATOR(pg_catalog.<>) ALL ($1)", list),
		&inputs, NULL, NULL);
}

static void
put_on_list(const char *list, const StoredMeasure *measure, const MeasureFinding *finding)
{
	const TimingSpec *timing = &measure->spec.timing;
	Period through = finding->periods.through;
	bool is_open = timing->every == NULL || through == AFTER_ALL_PERIODS;
	QueryInputs inputs = {0};

	query_add_param(&inputs, TEXTOID, CStringGetTextDatum(measure->type), false);
	query_add_param(
		&inputs, DATEOID,
		DateADTGetDatum(is_open ? 0 : period_first_day(timing_spec_calendar(timing), through)),
		is_open);
	query_add_param(&inputs, INT4OID, Int32GetDatum(finding->sum_scale), false);
	query_write(
		psprintf("INSERT INTO %s AS l (measure_type, last_period, decimals) VALUES ($1, $2, $3) "
				 "ON CONFLICT (measure_type) DO UPDATE SET (last_period, decimals) = ($2, $3) "
				 "WHERE (l.last_period, l.decimals) IS DISTINCT FROM ($2, $3)",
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
	OwnedColumn *decimals =
		owned_column("decimals", INT4OID, InvalidOid, "those that its totals are shown with");
	OwnedTable table = {.schema = list->schema,
						.name = yielding_relation_free_name(list),
						.comment = REFRESHED_LIST_COMMENT,
						.columns = list_make3(type, last_period, decimals),
						.key_kind = OWNED_KEY_PRIMARY,
						.key = list_make1(type)};

	owned_table_define(list->object, &table);
	yielding_relation_record(list, table.name, NULL);
	run_ddl("GRANT SELECT ON %s TO PUBLIC", owned_table_name(&table));
	return owned_table_name(&table);
}

const char *
refreshed_list_define(const StoredHierarchy *stored, const List *measures)
{
	YieldingRelation list = list_of(stored->object, linitial(measures));
	const char *name = yielding_relation_find(&list);
	List *refreshed = NIL;
	ListCell *cell;

	foreach (cell, measures)
		if (((StoredMeasure *) lfirst(cell))->refreshed)
			refreshed = lappend(refreshed, lfirst(cell));
	if (name == NULL)
	{
		const Findings *findings = findings_load(stored, refreshed);

		name = create_list(&list);
		for (int i = 0; i < list_length(refreshed); i++)
			put_on_list(name, list_nth(refreshed, i), list_nth(findings->measures, i));
		return name;
	}
	name = quote_qualified_identifier(list.schema, name);
	keep_only(name, refreshed);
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
			put_on_list(quote_qualified_identifier(list.schema, name), measure, lfirst(finding));
	}
}
