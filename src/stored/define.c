/* The procedures that create, replace and drop hierarchies and measures. */
#include "postgres.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "registry/object_settings.h"
#include "stored/check.h"
#include "stored/ddl/ddl.h"
#include "stored/incremental/track_changes.h"
#include "stored/stored_tables.h"

/* A row with more short labels than this may not fit on a page. */
#define MAX_LEVELS 300

static void
check_room_for_suffix(const char *name, const char *suffix, const char *argument)
{
	int room = NAMEDATALEN - 1 - strlen(suffix);

	if (strlen(name) > room)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG), errmsg("name \"%s\" is too long", name),
				errdetail("It must leave room for \"%s\".", suffix),
				errhint("Pass a \"%s\" of at most %d bytes.", argument, room));
}

typedef struct MeasureCheck
{
	const StoredHierarchy *stored;
	StoredMeasure *measure;
} MeasureCheck;

static void
check_measure(void *argument)
{
	const MeasureCheck *check = argument;

	stored_measure_check(check->stored, check->measure);
	measure_table_find(check->stored, check->measure);
}

/* This only warns, since a measure can be made to fit only after the hierarchy is replaced. */
static void
warn_of_unfit_measures(const StoredHierarchy *stored)
{
	ListCell *cell;

	foreach (cell, stored->measures)
	{
		MeasureCheck check = {stored, lfirst(cell)};
		const ErrorData *error = attempt(check_measure, &check);

		if (error != NULL)
			ereport(WARNING, errcode(error->sqlerrcode),
					errmsg("measure \"%s\" does not fit hierarchy \"%s\"", check.measure->type,
						   stored->object->name),
					errdetail("The cause is: %s.", error->message),
					errhint("Refreshes will fail until you replace or drop it."));
	}
}

SQL_FUNCTION(hierroll_create_hierarchy);
Datum
hierroll_create_hierarchy(PG_FUNCTION_ARGS)
{
	const char *name = required_text(fcinfo, "name");
	StoredHierarchy stored = {.spec = shape_arguments(fcinfo),
							  .label = optional_text(fcinfo, "label"),
							  .levels = DatumGetInt32(required_argument(fcinfo, "levels")),
							  .attributes = optional_text(fcinfo, "attributes"),
							  .apply_policies = optional_bool(fcinfo, "apply_policies")};
	bool existed;
	SavedRole saved;

	required_argument(fcinfo, "nodes");
	if (stored.levels < 0 || stored.levels > MAX_LEVELS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"levels\" must be between 0 and %d", MAX_LEVELS),
				errhint("It only counts the level columns; deeper nodes keep their rows."));
	check_room_for_suffix(object_name_parse(name).object, "_ancestry", "name");
	stored.object = object_create(name, KIND_HIERARCHY, optional_bool(fcinfo, "replace"), &existed);
	if (existed)
		stored.measures = stored_hierarchy_load(stored.object)->measures;

	saved = stored_hierarchy_enter(&stored);
	stored_hierarchy_check_new(&stored);
	stored_hierarchy_save(&stored);
	ddl_define_hierarchy(&stored);
	warn_of_unfit_measures(&stored);
	owner_leave(saved);
	tracking_follow_definition(stored.object);
	PG_RETURN_VOID();
}

/* sales and "Revenue by month" give sales_revenue_by_month. */
static char *
default_target(const StoredHierarchy *stored, const char *type)
{
	char *suffix = pstrdup(type);

	for (char *c = suffix; *c != '\0'; c++)
		if (!IS_HIGHBIT_SET(*c))
			*c = isalnum((unsigned char) *c) ? pg_ascii_tolower(*c) : '_';
	return psprintf("%s_%s", stored->object->object_name, suffix);
}

static void
choose_target(const StoredHierarchy *stored, StoredMeasure *measure, const char *target)
{
	ObjectName name;

	if (measure->spec.group_by == NULL)
	{
		if (target != NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("argument \"target\" needs \"group_by\""),
					errhint("A measure without groups goes into the hierarchy's summary table."));
		return;
	}
	name = target ? object_name_parse(target)
				  : (ObjectName){NULL, default_target(stored, measure->type)};
	check_room_for_suffix(name.object, "_report", "target");
	measure->target_schema = name.schema ? name.schema : stored->object->schema_name;
	measure->target_name = name.object;
}

static bool
same_table(const StoredMeasure *a, const StoredMeasure *b)
{
	if (a->target_name == NULL || b->target_name == NULL)
		return a->target_name == b->target_name;
	return strcmp(a->target_schema, b->target_schema) == 0 &&
		   strcmp(a->target_name, b->target_name) == 0;
}

static void
check_target_is_free(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	if (catalog_query("SELECT FROM hierroll.created_relation WHERE object_id = $1::int "
					  "AND schema_name = $2 AND relation_name IN ($3, $3 || '_report')",
					  stored->object->id_text, measure->target_schema, measure->target_name) != NIL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("hierarchy \"%s\" already uses the name \"%s\" or \"%s_report\"",
					   stored->object->name, measure->target_name, measure->target_name),
				errhint("Give each measure with groups a \"target\" of its own."));
}

SQL_FUNCTION(hierroll_add_measure);
Datum
hierroll_add_measure(PG_FUNCTION_ARGS)
{
	StoredMeasure measure = {.type = required_text(fcinfo, "measure_type"),
							 .spec = measure_arguments(fcinfo),
							 .unit = optional_text(fcinfo, "unit")};
	StoredHierarchy *stored = stored_hierarchy_load(
		object_open(required_text(fcinfo, "hierarchy"), KIND_HIERARCHY, true));
	const StoredMeasure *old = stored_measure_find(stored, measure.type, true);
	SavedRole saved;

	required_argument(fcinfo, "facts");
	if (old != NULL && !optional_bool(fcinfo, "replace"))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("hierarchy \"%s\" already has a measure \"%s\"", stored->object->name,
					   measure.type),
				errhint("Pass replace => true to redefine it."));
	choose_target(stored, &measure, optional_text(fcinfo, "target"));
	notice_other_settings(stored->object);

	saved = stored_hierarchy_enter(stored);
	stored_hierarchy_check(stored);
	stored_measure_check_new(stored, &measure);
	if (old != NULL && !same_table(old, &measure))
	{
		ddl_remove_measure(stored, old);
		old = NULL;
	}
	if (measure.target_name != NULL)
	{
		if (old == NULL)
			check_target_is_free(stored, &measure);
		ddl_define_target(stored, &measure);
	}
	stored_measure_save(stored, &measure);
	owner_leave(saved);
	tracking_follow_definition(stored->object);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_drop_measure);
Datum
hierroll_drop_measure(PG_FUNCTION_ARGS)
{
	const char *type = required_text(fcinfo, "measure_type");
	bool if_exists = optional_bool(fcinfo, "if_exists");
	const StoredObject *object =
		object_open_to_drop(required_text(fcinfo, "hierarchy"), KIND_HIERARCHY, if_exists);
	const StoredHierarchy *stored;
	const StoredMeasure *measure;
	SavedRole saved;

	if (object == NULL)
		PG_RETURN_VOID();
	stored = stored_hierarchy_load(object);
	measure = stored_measure_find(stored, type, if_exists);
	if (measure == NULL)
	{
		ereport(NOTICE,
				errmsg("hierarchy \"%s\" has no measure \"%s\", skipping", object->name, type));
		PG_RETURN_VOID();
	}

	saved = stored_hierarchy_enter(stored);
	ddl_remove_measure(stored, measure);
	owner_leave(saved);
	catalog_query(
		"DELETE FROM hierroll.stored_measure WHERE object_id = $1::int AND measure_type = $2",
		object->id_text, type);
	tracking_follow_definition(object);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_drop_hierarchy);
Datum
hierroll_drop_hierarchy(PG_FUNCTION_ARGS)
{
	const StoredObject *object = object_open_to_drop(required_text(fcinfo, "name"), KIND_HIERARCHY,
													 optional_bool(fcinfo, "if_exists"));

	if (object != NULL)
	{
		tracking_stop(object);
		created_relations_drop(object);
		object_drop(object);
	}
	PG_RETURN_VOID();
}
