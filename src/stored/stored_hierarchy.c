/* Reads and writes the catalog rows of stored hierarchies and their measures. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/catalog_row.h"
#include "stored/stored_hierarchy.h"

#define HIERARCHY_FIELD(column, type, member, change)                                              \
	{                                                                                              \
		column, type, offsetof(StoredHierarchy, member), change                                    \
	}
#define MEASURE_FIELD(column, type, member, changes_rows)                                          \
	{                                                                                              \
		column, type, offsetof(StoredMeasure, member), changes_rows                                \
	}

static const RowField hierarchy_fields[] = {
	HIERARCHY_FIELD("nodes", ROW_FIELD_TEXT, nodes, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("id", ROW_FIELD_TEXT, spec.id, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("parent", ROW_FIELD_TEXT, spec.parent, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("path_to_root", ROW_FIELD_TEXT, spec.path_to_root, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("separator", ROW_FIELD_TEXT, spec.separator, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("node_filter", ROW_FIELD_TEXT, spec.node_filter, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("edges", ROW_FIELD_TEXT, edges, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("edge_child", ROW_FIELD_TEXT, spec.edge_child, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("edge_parent", ROW_FIELD_TEXT, spec.edge_parent, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("edge_filter", ROW_FIELD_TEXT, spec.edge_filter, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("several_parents", ROW_FIELD_BOOL, spec.several_parents, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("missing_parents", ROW_FIELD_TEXT, spec.missing_parents, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("valid_during", ROW_FIELD_TEXT, spec.valid_during, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("apply_policies", ROW_FIELD_BOOL, apply_policies, HIERARCHY_NEW_SHAPE),
	HIERARCHY_FIELD("label", ROW_FIELD_TEXT, label, HIERARCHY_NEW_DETAILS),
	HIERARCHY_FIELD("levels", ROW_FIELD_INT, levels, HIERARCHY_NEW_DETAILS),
	HIERARCHY_FIELD("attributes", ROW_FIELD_TEXT, attributes, HIERARCHY_NEW_DETAILS),
	HIERARCHY_FIELD("order_by", ROW_FIELD_TEXT, spec.order_by, HIERARCHY_NEW_DETAILS),
	HIERARCHY_FIELD("pad_levels", ROW_FIELD_BOOL, pad_levels, HIERARCHY_NEW_DETAILS),
	HIERARCHY_FIELD("label_separator", ROW_FIELD_TEXT, label_separator, HIERARCHY_NEW_DETAILS),
	HIERARCHY_FIELD("format", ROW_FIELD_INT, format, HIERARCHY_SAME),
};

static const RowField measure_fields[] = {
	MEASURE_FIELD("measure_type", ROW_FIELD_TEXT, type, true),
	MEASURE_FIELD("facts", ROW_FIELD_TEXT, facts, true),
	MEASURE_FIELD("value", ROW_FIELD_TEXT, spec.value, true),
	MEASURE_FIELD("links", ROW_FIELD_TEXT, spec.links, true),
	MEASURE_FIELD("link_to", ROW_FIELD_TEXT, spec.link_to, true),
	MEASURE_FIELD("aggregate", ROW_FIELD_TEXT, spec.aggregate, true),
	MEASURE_FIELD("fact_filter", ROW_FIELD_TEXT, spec.fact_filter, true),
	MEASURE_FIELD("fact_id", ROW_FIELD_TEXT, spec.fact_id, true),
	MEASURE_FIELD("group_by", ROW_FIELD_TEXT, spec.group_by, true),
	MEASURE_FIELD("weight", ROW_FIELD_TEXT, spec.weight, true),
	MEASURE_FIELD("unplaced", ROW_FIELD_TEXT, spec.unplaced, true),
	MEASURE_FIELD("fact_time", ROW_FIELD_TEXT, spec.timing.fact_time, true),
	MEASURE_FIELD("every", ROW_FIELD_TEXT, spec.timing.every, true),
	MEASURE_FIELD("over_time", ROW_FIELD_TEXT, spec.timing.over_time, true),
	MEASURE_FIELD("latest_per", ROW_FIELD_TEXT, spec.timing.latest_per, true),
	MEASURE_FIELD("fiscal_year_starts", ROW_FIELD_INT, spec.timing.fiscal_year_starts, true),
	MEASURE_FIELD("through", ROW_FIELD_TEXT, spec.timing.through, true),
	MEASURE_FIELD("as_of", ROW_FIELD_TEXT, spec.timing.as_of, true),
	MEASURE_FIELD("counterparty", ROW_FIELD_TEXT, spec.counterparty, true),
	MEASURE_FIELD("unit", ROW_FIELD_TEXT, unit, true),
	MEASURE_FIELD("target_schema", ROW_FIELD_TEXT, target_schema, true),
	MEASURE_FIELD("target_name", ROW_FIELD_TEXT, target_name, true),
	MEASURE_FIELD("live", ROW_FIELD_BOOL, live, false),
	MEASURE_FIELD("time_type", ROW_FIELD_TEXT, time_type, true),
	MEASURE_FIELD("format", ROW_FIELD_INT, format, false),
};

static const RowLayout hierarchy_layout = {"hierroll.stored_hierarchy", hierarchy_fields,
										   lengthof(hierarchy_fields)};
static const RowLayout measure_layout = {"hierroll.stored_measure", measure_fields,
										 lengthof(measure_fields), .has_name = true};

StoredHierarchy *
stored_hierarchy_load(const StoredObject *object)
{
	List *rows = catalog_rows_read(&hierarchy_layout, object, "tracked");
	StoredHierarchy *stored = palloc0(sizeof(StoredHierarchy));
	ListCell *cell;

	/* A reader holds no lock, so the hierarchy may have been dropped since it was found. */
	if (rows == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("hierarchy \"%s\" has been dropped", object->name));
	stored->object = object;
	stored->tracked = text_bool(catalog_row_load(&hierarchy_layout, linitial(rows), stored)[0]);

	rows = catalog_rows_read(&measure_layout, object, "refreshed_at IS NOT NULL");
	foreach (cell, rows)
	{
		StoredMeasure *measure = palloc0(sizeof(StoredMeasure));

		measure->refreshed = text_bool(catalog_row_load(&measure_layout, lfirst(cell), measure)[0]);
		stored->measures = lappend(stored->measures, measure);
	}
	return stored;
}

StoredMeasure *
stored_measure_find(const StoredHierarchy *stored, const char *type, bool missing_ok)
{
	List *others = NIL;
	ListCell *cell;

	foreach (cell, stored->measures)
	{
		StoredMeasure *measure = lfirst(cell);

		if (strcmp(measure->type, type) == 0)
			return measure;
		others = lappend(others, quote_literal_cstr(measure->type));
	}
	if (!missing_ok)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("hierarchy \"%s\" has no measure \"%s\"", stored->object->name, type),
				others ? errhint("It has %s.", join_strings(others, ", "))
					   : errhint("Add it with hierroll.add_measure."));
	return NULL;
}

List *
stored_measure_types(const List *measures)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, measures)
		types = lappend(types, unconstify(char *, ((StoredMeasure *) lfirst(cell))->type));
	return types;
}

SavedRole
stored_hierarchy_enter(const StoredHierarchy *stored)
{
	SavedRole saved = owner_enter(stored->object);

	guc_set("row_security", stored->apply_policies ? "on" : "off");
	return saved;
}

HierarchyChange
stored_hierarchy_save(const StoredHierarchy *stored)
{
	StoredHierarchy checked = *stored;

	checked.spec = stored->shape->spec;
	checked.format = HIERARCHY_FORMAT;
	return catalog_row_save(&hierarchy_layout, stored->object, &checked);
}

bool
stored_measure_save(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	StoredMeasure checked = *measure;

	checked.spec = measure->measure->spec;
	checked.format = MEASURE_FORMAT;
	return catalog_row_save(&measure_layout, stored->object, &checked) > 0;
}

void
stored_mark_nodes_stale(const StoredHierarchy *stored)
{
	catalog_query(
		"UPDATE hierroll.stored_hierarchy SET refreshed_at = NULL WHERE object_id = $1::int",
		stored->object->id_text);
}

void
stored_mark_measure_stale(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	catalog_query("UPDATE hierroll.stored_measure SET refreshed_at = NULL "
				  "WHERE object_id = $1::int AND measure_type = $2",
				  stored->object->id_text, measure->type);
}

void
stored_mark_refreshed(const StoredHierarchy *stored, const List *measures, TimestampTz time)
{
	QueryInputs inputs = {0};

	query_add_param(&inputs, INT4OID, Int32GetDatum(stored->object->id), false);
	query_add_param(&inputs, TIMESTAMPTZOID, TimestampTzGetDatum(time), time == DT_NOBEGIN);
	query_add_param(&inputs, TEXTARRAYOID, strings_to_array(stored_measure_types(measures)), false);
	catalog_write(
		"WITH nodes AS (UPDATE hierroll.stored_hierarchy SET refreshed_at = $2 WHERE object_id = $1) "
		"UPDATE hierroll.stored_measure SET refreshed_at = $2 "
		"WHERE object_id = $1 AND measure_type = ANY ($3)",
		&inputs, NULL, NULL);
}
