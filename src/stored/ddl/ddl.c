/* Says which tables and views a hierarchy has, and defines them in an order that works. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/deferred.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "registry/conversion.h"
#include "registry/created_relation.h"
#include "registry/lend_create.h"
#include "stored/ddl/bi_views.h"
#include "stored/ddl/ddl.h"
#include "stored/ddl/define_view.h"
#include "stored/ddl/node_indexes.h"
#include "stored/ddl/report_values.h"
#include "stored/ddl/set_aside.h"
#include "stored/ddl/wide_view.h"
#include "stored/group_match.h"
#include "stored/measure_table.h"
#include "stored/node_weights.h"

/* One refresh may update most totals. A row that fits its page twice needs no new index entry. */
#define SUMMARY_FILLFACTOR 50

static OwnedTable
node_table(const StoredHierarchy *stored)
{
	List *columns =
		list_concat(node_table_columns(stored), node_table_wanted_later_columns(stored));

	return (OwnedTable){.schema = stored->object->schema_name,
						.name = stored_relation_name(stored, "node"),
						.comment =
							"one row for each node of the hierarchy; filled by hierroll.refresh",
						.columns = columns,
						.key_kind = OWNED_KEY_PRIMARY,
						.key = list_make1(linitial(columns))};
}

static OwnedTable
measure_table(const char *schema, const char *name, List *columns)
{
	List *groups = list_copy_tail(columns, SUMMARY_COLUMN_FIRST_GROUP);

	return (OwnedTable){
		.schema = schema,
		.name = name,
		.comment =
			groups ? "the values of each node and group that has facts; filled by hierroll.refresh"
				   : "the values of each node and measure; filled by hierroll.refresh",
		.columns = columns,
		.fillfactor = groups ? 0 : SUMMARY_FILLFACTOR,
		.key_kind = groups ? OWNED_KEY_NULLABLE : OWNED_KEY_PRIMARY,
		.key = list_concat(list_make2(linitial(columns), lsecond(columns)), groups),
		.required_parts = SUMMARY_COLUMN_TYPE + 1};
}

static char *
report_view_name(const char *target)
{
	return psprintf("%s_report", target);
}

static OwnedTable *
target_table(const StoredMeasure *measure, List *columns)
{
	OwnedTable *target = palloc(sizeof(OwnedTable));

	*target = measure_table(measure->target_schema, measure->target_name, columns);
	return target;
}

static void
define_target(const StoredHierarchy *stored, const OwnedTable *nodes, const OwnedTable *target)
{
	Oid relid = created_relation_find(stored->object, target->schema, target->name);

	if (OidIsValid(relid))
		group_index_drop(relid);
	relid = owned_table_define(stored->object, target);
	group_index_create(relid, list_copy_tail(target->columns, SUMMARY_COLUMN_FIRST_GROUP));
	define_report_view(stored, nodes, target, report_view_name(target->name));
}

void
ddl_define_target(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	GucScope settings = view_settings_begin();
	OwnedTable nodes = node_table(stored);
	OwnedTable *target = target_table(measure, measure_table_columns(stored, measure));
	List *dependents;

	nodes.columns = node_table_filled_columns(stored, node_table_find(stored));
	view_detach(stored->object, target->schema, report_view_name(target->name));
	wide_view_detach(stored, measure);
	dependents = dependents_set_aside(stored->object, list_make1(target));
	define_target(stored, &nodes, target);
	wide_view_define(stored, measure);
	dependents_restore(dependents);
	guc_scope_end(settings);
}

/* Returns the OwnedTables of the targets, with the hierarchy's id type and the groups they have. */
static List *
detach_targets(const StoredHierarchy *stored)
{
	List *targets = NIL;
	ListCell *cell;

	foreach (cell, one_for_each_target(stored->measures))
	{
		const StoredMeasure *measure = lfirst(cell);
		const char *view = report_view_name(measure->target_name);
		Oid relid;

		view_detach(stored->object, measure->target_schema, view);
		wide_view_detach(stored, measure);
		relid = created_relation_find(stored->object, measure->target_schema, measure->target_name);
		if (OidIsValid(relid))
			targets = lappend(
				targets, target_table(measure, list_concat(measure_table_columns(stored, NULL),
														   group_columns(stored, relid, true))));
		else
		{
			/* The detached views would show a row of NULLs. */
			created_relation_drop(stored->object, measure->target_schema, view);
			wide_view_drop(stored, measure);
		}
	}
	return targets;
}

void
ddl_define_hierarchy(const StoredHierarchy *stored)
{
	GucScope settings = view_settings_begin();
	const char *schema = stored->object->schema_name;
	OwnedTable nodes = node_table(stored);
	OwnedTable summary = measure_table(schema, stored_relation_name(stored, "summary"),
									   measure_table_columns(stored, NULL));
	Oid node_relid;
	List *targets;
	List *dependents;
	ListCell *cell;

	view_detach(stored->object, schema, stored_relation_name(stored, "report"));
	view_detach(stored->object, schema, stored_relation_name(stored, "ancestry"));
	wide_view_detach(stored, NULL);
	targets = detach_targets(stored);
	dependents =
		dependents_set_aside(stored->object, list_concat(list_make2(&nodes, &summary), targets));

	node_relid = owned_table_define(stored->object, &nodes);
	if (relation_has_pages(node_relid))
		node_indexes_build(stored, node_relid);
	owned_table_define(stored->object, &summary);
	define_ancestry_view(stored, &nodes);
	define_report_view(stored, &nodes, &summary, stored_relation_name(stored, "report"));
	foreach (cell, targets)
		define_target(stored, &nodes, lfirst(cell));
	wide_views_define(stored);
	dependents_restore(dependents);
	guc_scope_end(settings);
}

static char *
measure_condition(const StoredMeasure *measure)
{
	return psprintf("measure_type OPERATOR(pg_catalog.=) %s", quote_literal_cstr(measure->type));
}

static void
fit_report(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	TableName table = measure_table_name(stored, measure);
	const char *name = measure_view_name(stored, measure, "report");
	Oid view = created_relation_find(stored->object, table.schema, name);
	List *columns = measure_table_columns(stored, NULL);
	OwnedTable nodes;
	OwnedTable values;
	GucScope settings;
	List *lent;

	if (!OidIsValid(view) || report_suits(view, stored, measure))
		return;
	if (measure->target_name != NULL)
		columns =
			list_concat(columns, group_columns(stored, measure_table_find(stored, measure), false));
	values = measure_table(table.schema, table.name, columns);
	nodes = node_table(stored);
	nodes.columns = node_table_filled_columns(stored, node_table_find(stored));
	settings = view_settings_begin();
	lent = create_right_lend(stored->object);
	define_report_view(stored, &nodes, &values, name);
	create_right_take_back(stored->object, lent);
	guc_scope_end(settings);
}

void
ddl_fit_reports(const StoredHierarchy *stored)
{
	ListCell *cell;

	foreach (cell, stored->measures)
		if (((StoredMeasure *) lfirst(cell))->measure != NULL)
			fit_report(stored, lfirst(cell));
}

/* A measure that has become ordinary is still right by subtracting its children. */
void
ddl_correct_reports(const StoredHierarchy *stored, const List *measures)
{
	ListCell *cell;

	foreach (cell, measures)
		if (!measure_is_ordinary(stored, lfirst(cell)))
			fit_report(stored, lfirst(cell));
}

void
ddl_fit_measure(const StoredHierarchy *stored, StoredMeasure *measure)
{
	StoredHierarchy with = *stored;
	StoredMeasure *old = stored_measure_find(stored, measure->type, true);

	with.measures = lappend(list_delete_ptr(list_copy(stored->measures), old), measure);
	if (measure->spec.weight != NULL &&
		node_table_later_name(stored, node_table_find(stored), WEIGHTS_COLUMN) == NULL)
	{
		GucScope settings = view_settings_begin();
		OwnedTable nodes = node_table(&with);

		owned_table_define(stored->object, &nodes);
		guc_scope_end(settings);
	}
	fit_report(&with, measure);
}

void
ddl_check_measure_can_move(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	TableName table = measure_table_name(stored, measure);
	Oid relid = created_relation_find(stored->object, table.schema, table.name);

	if (OidIsValid(relid))
		check_no_users_values(stored->object, relid,
							  measure_table_outlasts(stored, measure) ? measure_condition(measure)
																	  : NULL,
							  "The measure is moving to another table.");
}

void
ddl_remove_measure(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	TableName table = measure_table_name(stored, measure);
	Oid relid;

	node_weights_remove(stored, measure);
	if (!measure_table_outlasts(stored, measure))
	{
		wide_view_drop(stored, measure);
		created_relation_drop(stored->object, table.schema, report_view_name(table.name));
		created_relation_drop(stored->object, table.schema, table.name);
		return;
	}
	wide_view_define(stored, measure);
	relid = created_relation_find(stored->object, table.schema, table.name);
	if (OidIsValid(relid))
		write_deferrable(
			relid, CMD_DELETE,
			psprintf("DELETE FROM %s WHERE %s", quote_relation(relid), measure_condition(measure)),
			NULL);
}
