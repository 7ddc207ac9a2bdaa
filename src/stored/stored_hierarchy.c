/* Reads and writes the catalog rows of stored hierarchies and their measures. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "stored/stored_hierarchy.h"

#define HIERARCHY_COLUMNS                                                                          \
	"nodes, id, parent, label, path_to_root, separator, node_filter, edges, edge_child, "          \
	"edge_parent, edge_filter, several_parents, levels, attributes, apply_policies, format"
#define MEASURE_COLUMNS                                                                            \
	"measure_type, facts, value, links, link_to, aggregate, fact_filter, fact_id, unit, "          \
	"group_by, target_schema, target_name, weight, unplaced, format"

static StoredMeasure *
measure_from_row(char **row)
{
	StoredMeasure *measure = palloc(sizeof(StoredMeasure));

	*measure = (StoredMeasure){.type = row[0],
							   .facts = row[1],
							   .spec = {.value = row[2],
										.links = row[3],
										.link_to = row[4],
										.aggregate = row[5],
										.fact_filter = row[6],
										.fact_id = row[7],
										.group_by = row[9],
										.weight = row[12],
										.unplaced = row[13]},
							   .unit = row[8],
							   .target_schema = row[10],
							   .target_name = row[11],
							   .format = pg_strtoint32(row[14]),
							   .refreshed = text_bool(row[15])};
	return measure;
}

StoredHierarchy *
stored_hierarchy_load(const StoredObject *object)
{
	List *rows = catalog_query("SELECT " HIERARCHY_COLUMNS ", tracked "
							   "FROM hierroll.stored_hierarchy WHERE object_id = $1::int",
							   object->id_text);
	StoredHierarchy *stored = palloc(sizeof(StoredHierarchy));
	char **row;
	ListCell *cell;

	/* A reader holds no lock, so the hierarchy may have been dropped since it was found. */
	if (rows == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("hierarchy \"%s\" has been dropped", object->name));
	row = linitial(rows);
	*stored = (StoredHierarchy){.object = object,
								.nodes = row[0],
								.spec = {.id = row[1],
										 .parent = row[2],
										 .path_to_root = row[4],
										 .separator = row[5],
										 .node_filter = row[6],
										 .edge_child = row[8],
										 .edge_parent = row[9],
										 .edge_filter = row[10],
										 .several_parents = text_bool(row[11])},
								.label = row[3],
								.edges = row[7],
								.levels = pg_strtoint32(row[12]),
								.attributes = row[13],
								.apply_policies = text_bool(row[14]),
								.format = pg_strtoint32(row[15]),
								.tracked = text_bool(row[16])};

	rows = catalog_query("SELECT " MEASURE_COLUMNS
						 ", refreshed_at IS NOT NULL FROM hierroll.stored_measure "
						 "WHERE object_id = $1::int ORDER BY measure_type",
						 object->id_text);
	foreach (cell, rows)
		stored->measures = lappend(stored->measures, measure_from_row(lfirst(cell)));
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

SavedRole
stored_hierarchy_enter(const StoredHierarchy *stored)
{
	SavedRole saved = owner_enter(stored->object);

	guc_set("row_security", stored->apply_policies ? "on" : "off");
	return saved;
}

/* A row's arguments. In RETURNING, a subquery on the same table sees the row as it was before. */
#define ARGUMENTS(row) "(to_jsonb(" row ") - '{refreshed_at,format}'::text[])"
#define DETAILS "'{label,levels,attributes}'::text[]"

HierarchyChange
stored_hierarchy_save(const StoredHierarchy *stored)
{
	const ShapeSpec *spec = &stored->shape->spec;

#define HIERARCHY_VALUES                                                                           \
	"$2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13::bool, $14::int, $15, $16::bool, $17::int"

	char **same = linitial(catalog_query(
		"INSERT INTO hierroll.stored_hierarchy AS h (object_id, " HIERARCHY_COLUMNS ") "
		"VALUES ($1::int, " HIERARCHY_VALUES ") ON CONFLICT (object_id) DO UPDATE "
		"SET (" HIERARCHY_COLUMNS ") = (" HIERARCHY_VALUES ") RETURNING "
		"EXISTS (SELECT FROM hierroll.stored_hierarchy was WHERE object_id = $1::int AND " ARGUMENTS(
			"was") " = " ARGUMENTS("h") "), "
										"EXISTS (SELECT FROM hierroll.stored_hierarchy was WHERE object_id = $1::int AND " ARGUMENTS(
											"was") " - " DETAILS " = " ARGUMENTS("h") " - " DETAILS
																					  ")",
		stored->object->id_text, stored->nodes, spec->id, spec->parent, stored->label,
		spec->path_to_root, spec->separator, spec->node_filter, stored->edges, spec->edge_child,
		spec->edge_parent, spec->edge_filter, bool_text(spec->several_parents),
		psprintf("%d", stored->levels), stored->attributes, bool_text(stored->apply_policies),
		CppAsString2(HIERARCHY_FORMAT)));

	if (text_bool(same[0]))
		return HIERARCHY_SAME;
	return text_bool(same[1]) ? HIERARCHY_NEW_DETAILS : HIERARCHY_NEW_SHAPE;
}

bool
stored_measure_save(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const MeasureSpec *spec = &measure->measure->spec;

#define MEASURE_VALUES "$2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16::int"

	char **same = linitial(catalog_query(
		"INSERT INTO hierroll.stored_measure AS m (object_id, " MEASURE_COLUMNS ") "
		"VALUES ($1::int, " MEASURE_VALUES ") ON CONFLICT (object_id, measure_type) DO UPDATE "
		"SET (" MEASURE_COLUMNS ") = (" MEASURE_VALUES ") "
		"RETURNING EXISTS (SELECT FROM hierroll.stored_measure was WHERE object_id = $1::int AND measure_type = $2 AND " ARGUMENTS(
			"was") " = " ARGUMENTS("m") ")",
		stored->object->id_text, measure->type, measure->facts, spec->value, spec->links,
		spec->link_to, spec->aggregate, spec->fact_filter, spec->fact_id, measure->unit,
		spec->group_by, measure->target_schema, measure->target_name, spec->weight, spec->unplaced,
		CppAsString2(MEASURE_FORMAT)));

	return !text_bool(same[0]);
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
stored_mark_refreshed(const StoredHierarchy *stored, const List *measures)
{
	ListCell *cell;

	catalog_query("UPDATE hierroll.stored_hierarchy SET refreshed_at = statement_timestamp() "
				  "WHERE object_id = $1::int",
				  stored->object->id_text);
	foreach (cell, measures)
		catalog_query("UPDATE hierroll.stored_measure SET refreshed_at = statement_timestamp() "
					  "WHERE object_id = $1::int AND measure_type = $2",
					  stored->object->id_text, ((StoredMeasure *) lfirst(cell))->type);
}
