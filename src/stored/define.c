/* The procedures that create, replace and drop hierarchies and measures. */
#include "postgres.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/lock_retry.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "registry/object_settings.h"
#include "registry/yielding_relation.h"
#include "stored/adopt.h"
#include "stored/check.h"
#include "stored/ddl/ddl.h"
#include "stored/ddl/same_keys.h"
#include "stored/ddl/wide_view.h"
#include "stored/incremental/track_changes.h"
#include "stored/intact.h"
#include "stored/measure_table.h"
#include "stored/readers.h"
#include "stored/replace_path.h"
#include "stored/shared_target.h"
#include "stored/stored_tables.h"
#include "stored/upstream.h"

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

/* Does the DDL that is needed and no more, and returns whether the stored rows are now stale. */
static bool
fit_relations(const StoredHierarchy *stored, HierarchyChange change, bool is_older_format)
{
	bool nodes_intact = node_table_is_intact(stored);
	bool summary_intact = measure_table_is_intact(stored, NULL);
	bool totals_stay =
		change != HIERARCHY_NEW_SHAPE && summary_intact && OidIsValid(node_table_if_any(stored));
	ListCell *cell;

	if (is_older_format || !nodes_intact || !summary_intact || !views_are_intact(stored))
		ddl_define_hierarchy(stored);
	if (change == HIERARCHY_SAME && nodes_intact && totals_stay)
		return false;
	stored_mark_nodes_stale(stored);
	if (!totals_stay)
		foreach (cell, stored->measures)
			stored_mark_measure_stale(stored, lfirst(cell));
	return true;
}

/* A definition that is as it was may still have lost its triggers. */
static void
fit_tracking(const StoredObject *object, bool is_stale)
{
	if (is_stale)
		tracking_follow_definition(object);
	else
		tracking_repair(object);
}

/* The work on a request may be rolled back and begun again, so it changes only copies. */
typedef struct HierarchyRequest
{
	StoredHierarchy given;
	bool existed;
	bool new_settings;
} HierarchyRequest;

static void
define_hierarchy(void *argument)
{
	const HierarchyRequest *request = argument;
	StoredHierarchy stored = request->given;
	StoredObject object = *stored.object;
	const StoredHierarchy *old = request->existed ? stored_hierarchy_load(&object) : NULL;
	const List *callers_path = session_path();
	bool settings_changed = request->new_settings && settings_store(&object, settings_capture());
	HierarchyChange change;
	bool is_stale;
	SavedRole saved;

	stored.object = &object;
	stored.measures = old ? old->measures : NIL;
	saved = stored_hierarchy_enter(&stored);
	if (old != NULL && !request->new_settings)
		change = save_under_kept_settings(&stored, &object, callers_path);
	else
	{
		stored_hierarchy_check_new(&stored);
		change = stored_hierarchy_save(&stored);
	}
	check_no_circle(&stored);
	adopt_hierarchy_relations(&stored);
	check_same_ids(&stored, old ? old->spec.id : NULL);
	is_stale = fit_relations(&stored, settings_changed ? HIERARCHY_NEW_SHAPE : change,
							 old != NULL && old->format != HIERARCHY_FORMAT);
	wide_views_define(&stored);
	warn_of_unfit_measures(&stored);
	ddl_fit_reports(&stored);
	owner_leave(saved);
	fit_tracking(&object, is_stale);
}

SQL_FUNCTION(hierroll_create_hierarchy);
Datum
hierroll_create_hierarchy(PG_FUNCTION_ARGS)
{
	const char *name = required_text(fcinfo, "name");
	HierarchyRequest request = {
		.given = {.spec = shape_arguments(fcinfo),
				  .label = optional_text(fcinfo, "label"),
				  .levels = DatumGetInt32(required_argument(fcinfo, "levels")),
				  .pad_levels = optional_bool(fcinfo, "pad_levels"),
				  .label_separator = optional_text(fcinfo, "label_separator"),
				  .attributes = optional_text(fcinfo, "attributes"),
				  .apply_policies = optional_bool(fcinfo, "apply_policies")},
		.new_settings = optional_bool(fcinfo, "new_settings")};

	required_argument(fcinfo, "nodes");
	if (request.given.levels < 0 || request.given.levels > MAX_LEVELS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"levels\" must be between 0 and %d", MAX_LEVELS),
				errhint("It only counts the level columns; deeper nodes keep their rows."));
	check_room_for_suffix(object_name_split(name).object, "_ancestry", "name");
	request.given.object =
		object_create(name, KIND_HIERARCHY, optional_bool(fcinfo, "replace"), &request.existed);
	if (request.existed && !request.new_settings)
		notice_other_settings(request.given.object, false);
	retry_until_locked(define_hierarchy, &request);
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

	if (measure->spec.group_by == NULL && measure->spec.timing.every == NULL)
	{
		if (target != NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("argument \"target\" needs \"group_by\" or \"every\""),
					errhint("A measure without groups goes into the hierarchy's summary table."));
		return;
	}
	name = target ? object_name_split(target)
				  : (ObjectName){NULL, default_target(stored, measure->type)};
	check_room_for_suffix(name.object, "_report", "target");
	measure->target_schema = name.schema ? name.schema : stored->object->schema_name;
	measure->target_name = name.object;
}

typedef struct MeasureRequest
{
	const StoredObject *object;
	StoredMeasure given;
	bool names_target;
} MeasureRequest;

/* Gives a saved measure its table and view, and returns whether the table had to change. */
static bool
fit_target(const StoredHierarchy *stored, const StoredMeasure *measure, const StoredMeasure *old)
{
	bool is_stale;
	ListCell *cell;

	adopt_target_relations(stored, measure);
	if (old != NULL)
		check_same_groups(stored, measure, old->spec.group_by);
	is_stale = !measure_table_is_intact(stored, measure);
	if (is_stale || !target_view_is_intact(stored, measure))
		ddl_define_target(stored, measure);
	if (is_stale)
		foreach (cell, measures_beside(stored, measure))
			stored_mark_measure_stale(stored, lfirst(cell));
	return is_stale;
}

static void
check_measure_makes_no_circle(const StoredHierarchy *stored, StoredMeasure *measure)
{
	StoredHierarchy with_measure = *stored;

	with_measure.measures = list_make1(measure);
	check_no_circle(&with_measure);
}

static void
define_measure(void *argument)
{
	const MeasureRequest *request = argument;
	StoredMeasure measure = request->given;
	StoredHierarchy *stored = stored_hierarchy_load(request->object);
	const StoredMeasure *old = stored_measure_find(stored, measure.type, true);
	bool moves = old != NULL && !same_table(old, &measure);
	bool is_new = old == NULL;
	bool is_stale;
	SavedRole saved;

	if (moves)
		check_measure_is_not_read(stored, old, "move");
	saved = stored_hierarchy_enter(stored);
	stored_hierarchy_check(stored);
	stored_measure_check_new(stored, &measure);
	check_measure_makes_no_circle(stored, &measure);
	if (moves)
		ddl_check_measure_can_move(stored, old);
	if (measure.target_name != NULL)
	{
		yielding_relation_make_room(stored->object, measure.target_schema, measure.target_name);
		check_target_suits(stored, &measure, request->names_target);
	}
	is_stale = stored_measure_save(stored, &measure);
	if (moves)
		ddl_remove_measure(stored, old);
	if (measure.target_name != NULL)
		is_stale |= fit_target(stored, &measure, moves ? NULL : old);
	ddl_fit_measure(stored, &measure);
	if (is_stale)
		stored_mark_measure_stale(stored, &measure);
	wide_view_define(stored, &measure);
	owner_leave(saved);

	/* A refresh sees for itself that a measure is new, and can leave the others incremental. */
	fit_tracking(stored->object, is_stale && !is_new);
}

SQL_FUNCTION(hierroll_add_measure);
Datum
hierroll_add_measure(PG_FUNCTION_ARGS)
{
	StoredMeasure measure = {.type = required_text(fcinfo, "measure_type"),
							 .spec = measure_arguments(fcinfo),
							 .unit = optional_text(fcinfo, "unit"),
							 .live = optional_bool(fcinfo, "live")};
	const StoredHierarchy *stored = stored_hierarchy_load(
		object_open_to_extend(required_text(fcinfo, "hierarchy"), KIND_HIERARCHY));
	const char *target = optional_text(fcinfo, "target");

	required_argument(fcinfo, "facts");
	if (stored_measure_find(stored, measure.type, true) != NULL &&
		!optional_bool(fcinfo, "replace"))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("hierarchy \"%s\" already has a measure \"%s\"", stored->object->name,
					   measure.type),
				errhint("Pass replace => true to redefine it."));
	choose_target(stored, &measure, target);
	notice_other_settings(stored->object, true);
	retry_until_locked(define_measure, &(MeasureRequest){stored->object, measure, target != NULL});
	PG_RETURN_VOID();
}

static void
remove_measure(void *argument)
{
	const MeasureRequest *request = argument;
	const StoredHierarchy *stored = stored_hierarchy_load(request->object);
	SavedRole saved;

	check_measure_is_not_read(stored, &request->given, "drop");
	catalog_query(
		"DELETE FROM hierroll.stored_measure WHERE object_id = $1::int AND measure_type = $2",
		request->object->id_text, request->given.type);
	saved = stored_hierarchy_enter(stored);
	ddl_remove_measure(stored, &request->given);
	owner_leave(saved);
	tracking_follow_definition(request->object);
}

SQL_FUNCTION(hierroll_drop_measure);
Datum
hierroll_drop_measure(PG_FUNCTION_ARGS)
{
	const char *type = required_text(fcinfo, "measure_type");
	bool if_exists = optional_bool(fcinfo, "if_exists");
	const StoredObject *object =
		object_open_to_drop(required_text(fcinfo, "hierarchy"), KIND_HIERARCHY, if_exists);
	const StoredMeasure *measure;

	if (object == NULL)
		PG_RETURN_VOID();
	measure = stored_measure_find(stored_hierarchy_load(object), type, if_exists);
	if (measure != NULL)
		retry_until_locked(remove_measure, &(MeasureRequest){object, *measure});
	else
		ereport(NOTICE,
				errmsg("hierarchy \"%s\" has no measure \"%s\", skipping", object->name, type));
	PG_RETURN_VOID();
}

static void
remove_hierarchy(void *object)
{
	tracking_stop(object);
	check_hierarchy_is_not_read(object);
	created_relations_drop(object);
	object_drop(object);
}

SQL_FUNCTION(hierroll_drop_hierarchy);
Datum
hierroll_drop_hierarchy(PG_FUNCTION_ARGS)
{
	StoredObject *object = object_open_to_drop(required_text(fcinfo, "name"), KIND_HIERARCHY,
											   optional_bool(fcinfo, "if_exists"));

	if (object != NULL)
		retry_until_locked(remove_hierarchy, object);
	PG_RETURN_VOID();
}
