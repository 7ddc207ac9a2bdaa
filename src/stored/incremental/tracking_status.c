/* Plans a refresh as far as the fingerprint, to see what it would find. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/attempt.h"
#include "registry/catalog.h"
#include "stored/incremental/incremental_refresh.h"
#include "stored/incremental/tracking_status.h"

typedef struct Inspection
{
	const StoredObject *object;
	TrackingStatus status;
} Inspection;

static void
inspect_catalogs(void *argument)
{
	Inspection *inspection = argument;
	StoredHierarchy *stored = stored_hierarchy_load(inspection->object);
	const IncrementalPlan *incremental;
	SavedRole saved;

	if (!stored->tracked)
		return;
	saved = stored_hierarchy_enter(stored);
	incremental = incremental_plan_make(refresh_plan_make(stored, NULL));
	owner_leave(saved);

	if (incremental->damage == NULL)
		inspection->status.works = incremental->fingerprint->follows_all;
	else
		inspection->status.problem = psprintf(
			"Changes are not being tracked, because %s; to mend that, CALL "
			"hierroll.track_changes(%s).",
			incremental->damage, quote_literal_cstr(object_qualified_name(stored->object)));
}

static void
inspect_log(void *argument)
{
	Inspection *inspection = argument;
	const Baseline *baseline = change_log_baseline(inspection->object->id);

	inspection->status.works =
		(baseline == NULL || baseline->follows_all) &&
		catalog_query(
			"SELECT FROM hierroll.stored_hierarchy h "
			"WHERE object_id = $1::int AND tracked AND NOT EXISTS ("
			"SELECT FROM hierroll.change_log WHERE object_id = h.object_id AND kind = $2::\"char\")",
			inspection->object->id_text, psprintf("%c", ENTRY_PAUSE)) != NIL;
}

TrackingStatus
tracking_status(const StoredObject *object)
{
	Inspection inspection = {object};
	GucScope settings = guc_scope_begin();
	const ErrorData *error;

	guc_set("lock_timeout", "1ms");
	error = attempt(inspect_catalogs, &inspection);
	if (error != NULL && error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE)
		attempt(inspect_log, &inspection);
	guc_scope_end(settings);
	return inspection.status;
}
