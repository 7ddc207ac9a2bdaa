/* Follows a swapped enum at a refresh, or just before the DROP TYPE that would otherwise fail. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/quote.h"
#include "registry/conversion.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "stored/check.h"
#include "stored/ddl/ddl.h"
#include "stored/incremental/track_changes.h"
#include "stored/stored_tables.h"
#include "stored/type_swap.h"

typedef struct Swap
{
	const StoredObject *object;
	bool will_refill;
	Oid old_type; /* of the last swapped column that was found */
} Swap;

static bool
holds_enum(Oid type)
{
	return type_is_enum(type) || type_is_enum(get_element_type(type));
}

static bool
has_enum_column(const char *schema, const char *name)
{
	Oid relid = get_relname_relid(name, get_namespace_oid(schema, true));
	List *columns = OidIsValid(relid) ? present_columns(relid) : NIL;
	ListCell *cell;

	foreach (cell, columns)
		if (holds_enum(((OwnedColumn *) lfirst(cell))->type))
			return true;
	return false;
}

/* Any other difference from the definition is for the owner to settle, so it gives false. */
static bool
has_swapped_columns(Swap *swap, const char *schema, const char *name, const List *columns)
{
	Oid relid = created_relation_find(swap->object, schema, name);
	List *present = OidIsValid(relid) ? present_columns(relid) : NIL;
	bool found = false;
	ListCell *cell;

	foreach (cell, columns)
	{
		const OwnedColumn *new = lfirst(cell);
		const OwnedColumn *old = column_named(present, new->name);

		if (column_fits(new, old))
			continue;
		if (old == NULL || !holds_enum(old->type))
			return false;
		swap->old_type = old->type;
		if (!swap->will_refill && column_conversion(relid, old, new) == NULL)
			ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
					errmsg("column \"%s\" of table %s has a value that the new type lacks",
						   old->name, quote_relation(relid)));
		found = true;
	}
	return found;
}

static void
follow_swaps(void *argument)
{
	Swap *swap = argument;
	StoredHierarchy *stored = stored_hierarchy_load(swap->object);
	ListCell *cell;

	stored_hierarchy_check(stored);
	if (has_swapped_columns(swap, swap->object->schema_name, stored_relation_name(stored, "node"),
							node_table_columns(stored)))
		ddl_define_hierarchy(stored);
	foreach (cell, stored->measures)
	{
		StoredMeasure *measure = lfirst(cell);

		if (measure->target_name == NULL)
			continue;
		stored_measure_check(stored, measure);
		if (has_swapped_columns(swap, measure->target_schema, measure->target_name,
								measure_table_columns(stored, measure)))
			ddl_define_target(stored, measure);
	}
	if (OidIsValid(swap->old_type))
		tracking_follow_definition(swap->object);
}

static bool
stores_an_enum(const StoredHierarchy *stored)
{
	ListCell *cell;

	foreach (cell, stored->measures)
	{
		const StoredMeasure *measure = lfirst(cell);

		if (measure->target_name != NULL &&
			has_enum_column(measure->target_schema, measure->target_name))
			return true;
	}
	return has_enum_column(stored->object->schema_name, stored_relation_name(stored, "node"));
}

void
hierarchy_follow_swaps(const StoredHierarchy *stored, bool will_refill)
{
	Swap swap = {stored->object, will_refill};
	ErrorData *error;

	if (!stores_an_enum(stored))
		return;
	error = attempt(follow_swaps, &swap);

	/* An error before any swap was found is for the refresh itself to report. */
	if (error == NULL || !OidIsValid(swap.old_type))
		return;
	if (will_refill)
		ReThrowError(error);
	ereport(WARNING, errcode(error->sqlerrcode),
			errmsg("hierarchy \"%s\" still needs type %s", stored->object->name,
				   format_type_be(swap.old_type)),
			errdetail("The cause is: %s.", error->message),
			errhint("Before you drop that type, run: CALL hierroll.refresh(%s)",
					quote_literal_cstr(object_qualified_name(stored->object))));
}

static Datum
follow_swapped_types_job(FunctionCallInfo fcinfo)
{
	StoredHierarchy *stored =
		stored_hierarchy_load(object_open(required_text(fcinfo, "name"), KIND_HIERARCHY, true));
	SavedRole saved = stored_hierarchy_enter(stored);

	hierarchy_follow_swaps(stored, false);
	owner_leave(saved);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_follow_swapped_types);
Datum
hierroll_follow_swapped_types(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, follow_swapped_types_job);
}
