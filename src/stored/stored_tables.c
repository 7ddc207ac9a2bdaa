#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "stored/stored_tables.h"

static List *
add_column(List *columns, const char *name, Oid type, Oid collation, const char *comment)
{
	return lappend(columns, owned_column(name, type, collation, comment));
}

static List *
add_expression_columns(List *columns, const List *expressions, const char *comment)
{
	ListCell *cell;

	foreach (cell, expressions)
	{
		const SqlExpr *expression = lfirst(cell);

		columns =
			add_column(columns, expression->name, expression->type, expression->collation, comment);
	}
	return columns;
}

List *
node_table_columns(const StoredHierarchy *stored)
{
	Oid id = getBaseType(stored->shape->shown_id.type);
	Oid collation = stored->shape->shown_id.collation;
	const OwnedColumn fixed[] = {
		{"node_id", id, collation, "the node's id"},
		{"parent_id", id, collation, "its parent's id; NULL for a root"},
		{"label", TEXTOID, InvalidOid, "its name for people"},
		{"depth", INT4OID, InvalidOid,
		 "steps from its root, which has 0; NULL unless status is ok"},
		{"root_id", id, collation, "its root's id; NULL unless status is ok"},
		{"is_leaf", BOOLOID, InvalidOid, "whether it has no children"},
		{"status", TEXTOID, InvalidOid,
		 "ok; orphan if its chain ends at a missing parent; cycle if it runs into a loop"},
		{"ancestors", get_array_type(id), collation,
		 "the ids of all its ancestors, nearest first; NULL for a node on a loop"},
		{"distances", INT4ARRAYOID, InvalidOid,
		 "with several parents, the fewest steps to each of its ancestors"},
		{"label_path", TEXTOID, InvalidOid, "the labels from its root down to itself"}};
	List *columns = NIL;

	StaticAssertStmt(lengthof(fixed) == NODE_COLUMN_FIRST_LEVEL, "NodeColumn lists these");
	for (int i = 0; i < lengthof(fixed); i++)
		columns =
			add_column(columns, fixed[i].name, fixed[i].type, fixed[i].collation, fixed[i].comment);
	for (int level = 1; level <= stored->levels; level++)
		columns = add_column(columns, psprintf("level_%d", level), TEXTOID, InvalidOid,
							 psprintf("the label at depth %d on the way from its root", level - 1));
	return add_expression_columns(columns, stored->details, "copied from the node's row");
}

List *
measure_table_columns(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const SqlExpr *id = &stored->shape->shown_id;
	List *columns = add_column(NIL, "node_id", id->type, id->collation, "the node's id");

	columns = add_column(columns, "measure_type", TEXTOID, InvalidOid, "the measure's name");
	columns = add_column(columns, "measure_unit", TEXTOID, InvalidOid, "the measure's unit");
	columns = add_column(columns, "node_value", NUMERICOID, InvalidOid,
						 "over the facts linked to the node itself");
	columns = add_column(columns, "child_value", NUMERICOID, InvalidOid,
						 "over the facts in the total that are not the node's own");
	columns = add_column(
		columns, "total_value", NUMERICOID, InvalidOid,
		"over the facts of the node and all below it, each once; never add this up over nodes");
	return add_expression_columns(columns, measure ? measure->measure->groups : NIL,
								  "the group that the values are for");
}

List *
share_columns(void)
{
	List *columns =
		add_column(NIL, "share_of_parent", NUMERICOID, InvalidOid, "total_value over the parent's");

	return add_column(columns, "share_of_root", NUMERICOID, InvalidOid,
					  "total_value over the root's");
}

char *
stored_relation_name(const StoredHierarchy *stored, const char *suffix)
{
	return psprintf("%s_%s", stored->object->object_name, suffix);
}

static NORETURN void
raise_lost_column(Oid relid, const char *name)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("table %s has lost its column \"%s\"", quote_relation(relid), name),
			errhint("Rename it back, or drop the table and replace its hierarchy or measure."));
}

Oid
stored_id_type(Oid relid)
{
	const OwnedColumn *id = column_named(present_columns(relid), "node_id");

	if (id == NULL)
		raise_lost_column(relid, "node_id");
	return id->type;
}

List *
group_columns(const StoredHierarchy *stored, Oid relid, bool missing_ok)
{
	List *present = present_columns(relid);
	List *names = owned_table_recorded_columns(stored->object, relid, SUMMARY_COLUMN_FIRST_GROUP);
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, names)
	{
		OwnedColumn *column = column_named(present, lfirst(cell));

		if (column != NULL)
			columns = lappend(columns, column);
		else if (!missing_ok)
			raise_lost_column(relid, lfirst(cell));
	}
	return columns;
}

static Oid
find_table(const StoredHierarchy *stored, const char *schema, const char *name, const List *wanted,
		   const char *procedure)
{
	Oid relid = created_relation_find(stored->object, schema, name);
	List *present;
	ListCell *cell;

	if (!OidIsValid(relid))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("table %s of hierarchy \"%s\" does not exist",
					   quote_qualified_identifier(schema, name), stored->object->name),
				errdetail("It has been dropped or renamed."),
				errhint("Rename it back, or make it anew with hierroll.%s(..., replace => true).",
						procedure));
	present = wanted ? present_columns(relid) : NIL;
	foreach (cell, wanted)
	{
		const OwnedColumn *column = lfirst(cell);

		if (!column_fits(column, column_named(present, column->name)))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table %s no longer fits hierarchy \"%s\"", quote_relation(relid),
					   stored->object->name),
				errdetail("It needs a column \"%s\" of type %s%s.", column->name,
						  format_type_be(column->type), collate_clause(column)),
				errhint(
					"Undo the change to it or to its source, or adapt it with hierroll.%s(..., replace => true).",
					procedure));
	}
	return relid;
}

Oid
node_table_find(const StoredHierarchy *stored)
{
	return find_table(stored, stored->object->schema_name, stored_relation_name(stored, "node"),
					  stored->shape ? node_table_columns(stored) : NIL, "create_hierarchy");
}

Oid
measure_table_find(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	if (measure != NULL && measure->target_name != NULL)
		return find_table(stored, measure->target_schema, measure->target_name,
						  measure->measure ? measure_table_columns(stored, measure) : NIL,
						  "add_measure");
	return find_table(stored, stored->object->schema_name, stored_relation_name(stored, "summary"),
					  stored->shape ? measure_table_columns(stored, NULL) : NIL,
					  "create_hierarchy");
}

void
node_table_index(const StoredHierarchy *stored)
{
	Oid relid = node_table_find(stored);

	if (catalog_query("SELECT FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid "
					  "JOIN pg_am a ON a.oid = c.relam "
					  "WHERE i.indrelid = $1::oid AND i.indkey[0] = $2::int AND a.amname = 'gin'",
					  psprintf("%u", relid), psprintf("%d", get_attnum(relid, "ancestors"))) == NIL)
		run_ddl("CREATE INDEX ON %s USING gin (ancestors pg_catalog.array_ops)",
				quote_relation(relid));
}
