/* Finds a hierarchy's tables by name, and checks that they still have the columns it needs. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/compat.h"
#include "pg/quote.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "registry/give_way.h"
#include "stored/stored_tables.h"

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
	List *names = created_column_names(stored->object, relid, SUMMARY_COLUMN_FIRST_GROUP);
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

static void
check_columns(const StoredHierarchy *stored, Oid relid, const List *wanted, const char *procedure)
{
	List *present = wanted ? present_columns(relid) : NIL;
	ListCell *cell;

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
}

static Oid
find_table(const StoredHierarchy *stored, const char *schema, const char *name, const List *wanted,
		   const char *procedure)
{
	Oid relid = created_relation_find(stored->object, schema, name);

	if (!OidIsValid(relid))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("table %s of hierarchy \"%s\" does not exist",
					   quote_qualified_identifier(schema, name), stored->object->name),
				errdetail("It has been dropped or renamed."),
				errhint("Rename it back, or make it anew with hierroll.%s(..., replace => true).",
						procedure));
	check_columns(stored, relid, wanted, procedure);
	return relid;
}

Oid
node_table_find(const StoredHierarchy *stored)
{
	return find_table(stored, stored->object->schema_name, stored_relation_name(stored, "node"),
					  stored->shape ? node_table_columns(stored) : NIL, "create_hierarchy");
}

Oid
node_table_if_any(const StoredHierarchy *stored)
{
	return created_relation_find(stored->object, stored->object->schema_name,
								 stored_relation_name(stored, "node"));
}

static List *
given_later_columns(const StoredHierarchy *stored, Oid relid)
{
	List *later = given_way_columns(
		stored->object, relid,
		lappend(node_table_later_columns(stored, !stored->spec.several_parents), weights_column()));

	check_columns(stored, relid, later, "create_hierarchy");
	return later;
}

List *
node_table_filled_columns(const StoredHierarchy *stored, Oid relid)
{
	return list_concat(node_table_columns(stored), given_later_columns(stored, relid));
}

const char *
node_table_later_name(const StoredHierarchy *stored, Oid relid, const char *column)
{
	List *later = given_later_columns(stored, relid);
	int position = position_standing_for(later, column);

	return position >= 0 ? ((OwnedColumn *) list_nth(later, position))->name : NULL;
}

static bool
needs_weights(const StoredHierarchy *stored, Oid relid)
{
	ListCell *cell;

	foreach (cell, stored->measures)
		if (((StoredMeasure *) lfirst(cell))->spec.weight != NULL)
			return true;
	return OidIsValid(relid) &&
		   has_given_way_columns(stored->object, relid, list_make1(weights_column()));
}

List *
node_table_wanted_later_columns(const StoredHierarchy *stored)
{
	Oid relid = node_table_if_any(stored);
	List *columns = node_table_later_columns(
		stored, !stored->spec.several_parents &&
					(!OidIsValid(relid) ||
					 has_given_way_columns(stored->object, relid, branch_range_columns())));

	return needs_weights(stored, relid) ? lappend(columns, weights_column()) : columns;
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
