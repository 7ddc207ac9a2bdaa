/* hierroll.track_changes, which installs or removes a hierarchy's triggers and state tables. */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/lock_retry.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "stored/incremental/log/change_log.h"
#include "stored/incremental/measures/measure_state.h"
#include "stored/incremental/measures/state_table.h"
#include "stored/incremental/track_changes.h"
#include "stored/incremental/watch/trigger_ddl.h"

static void
drop_state_tables(const StoredObject *object, const List *relids)
{
	ListCell *cell;

	foreach (cell, relids)
		state_table_drop(object, lfirst_oid(cell));
}

/* A relation of that name which the hierarchy made is otherwise taken for an old state table. */
static void
check_name_is_free(const RefreshPlan *plan, const StoredTable *table)
{
	Oid relid = state_table_namesake(table);
	ListCell *cell;

	foreach (cell, plan->tables)
		if (((StoredTable *) lfirst(cell))->relid == relid)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
					errmsg("change tracking needs the name \"%s\" for a table of its own",
						   state_table_name(table)),
					errhint("Give that measure another \"target\"."));
}

/* Makes the state tables that are lacking and drops any others. Returns those now in use. */
static List *
make_state_tables(const RefreshPlan *plan)
{
	const StoredObject *object = plan->stored->object;
	List *needing_state = tables_needing_state(plan);
	List *state_tables = NIL;
	ListCell *cell;

	foreach (cell, needing_state)
	{
		Oid state_table = state_table_find(lfirst(cell));

		check_name_is_free(plan, lfirst(cell));
		/* This refuses a table that the hierarchy did not make. */
		if (OidIsValid(state_table))
			created_relation_find(object, get_namespace_name(get_rel_namespace(state_table)),
								  get_rel_name(state_table));
		else
			state_table = state_table_create(object, lfirst(cell));
		state_tables = lappend_oid(state_tables, state_table);
	}
	drop_state_tables(object,
					  list_difference_oid(watched_tables(object, WATCH_STATE_TABLE), state_tables));
	return state_tables;
}

/* Nobody but the owner writes to the state tables, so their triggers take no wait. */
void
tracking_make_state(StoredHierarchy *stored)
{
	const RefreshPlan *plan = refresh_plan_make(stored, NULL);
	List *watches = watches_list(plan, make_state_tables(plan));
	ListCell *cell;

	foreach (cell, watches)
		if (((Watch *) lfirst(cell))->role == WATCH_STATE_TABLE)
			watch_install(lfirst(cell), false);
}

/*
 * The definition is examined as its owner, but triggers need the rights of the caller. Unless it is
 * thorough, this leaves alone all triggers that will do, and so the writers of their tables.
 */
static void
install(const StoredObject *object, bool thorough)
{
	StoredHierarchy *stored = stored_hierarchy_load(object);
	SavedRole saved = stored_hierarchy_enter(stored);
	const RefreshPlan *plan = refresh_plan_make(stored, NULL);
	List *watches = watches_list(plan, make_state_tables(plan));
	List *triggers = NIL;
	ListCell *cell;

	owner_leave(saved);
	if (!thorough)
		watches_keep_logged_columns(watches);
	foreach (cell, watches)
	{
		const Watch *watch = lfirst(cell);

		triggers = list_concat(triggers, watch_install(watch, thorough));
		if (thorough && owns_relation(watch->relid, GetUserId()))
			orphan_triggers_remove(watch->relid);
	}
	watches_remove(object, triggers);
}

static void
install_thoroughly(void *object)
{
	install(object, true);
}

static void
install_what_is_lacking(void *object)
{
	install(object, false);
}

static void
retry_installing(void *object)
{
	retry_until_locked(install_what_is_lacking, object);
}

void
tracking_repair(const StoredObject *object)
{
	const ErrorData *error;

	if (!stored_hierarchy_load(object)->tracked)
		return;

	/*
	 * Correcting one part of a definition must not fail because another is broken, or because the
	 * caller does not own a new source.
	 */
	error = attempt(retry_installing, unconstify(StoredObject *, object));
	if (error != NULL)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("could not adapt the change tracking of hierarchy \"%s\"", object->name),
				errdetail("The cause is: %s.", error->message),
				errhint("Refreshes may be full until you call hierroll.track_changes again."));
}

void
tracking_follow_definition(const StoredObject *object)
{
	if (stored_hierarchy_load(object)->tracked)
		change_log_append(object->id, (LogEntry){ENTRY_REDEFINED});
	tracking_repair(object);
}

void
tracking_stop(const StoredObject *object)
{
	/* This waits for the writers, so all their entries are there to be deleted. */
	watches_remove(object, NIL);
	CommandCounterIncrement();
	PushActiveSnapshot(GetLatestSnapshot());
	change_log_delete(object->id, GetActiveSnapshot(), NULL, NULL);
	PopActiveSnapshot();
}

static void
uninstall(void *object)
{
	drop_state_tables(object, watched_tables(object, WATCH_STATE_TABLE));
	tracking_stop(object);
}

SQL_FUNCTION(hierroll_track_changes);
Datum
hierroll_track_changes(PG_FUNCTION_ARGS)
{
	bool enable = DatumGetBool(required_argument(fcinfo, "enable"));
	StoredObject *object = object_open(required_text(fcinfo, "hierarchy"), KIND_HIERARCHY, true);

	retry_until_locked(enable ? install_thoroughly : uninstall, object);
	catalog_query(
		"UPDATE hierroll.stored_hierarchy SET tracked = $2::bool WHERE object_id = $1::int",
		object->id_text, bool_text(enable));
	PG_RETURN_VOID();
}
