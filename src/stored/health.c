/*
 * The rows of hierroll.health: whether a stored object's numbers can be relied on, and if not why.
 *
 * A monitor runs this often, so it reads no source rows and does not wait long for a lock. One
 * object that is out of order must not hide the others, so its error becomes its problem.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/strings.h"
#include "pg/subscription.h"
#include "pg/version.h"
#include "registry/catalog.h"
#include "registry/cron_job.h"
#include "registry/object.h"
#include "stored/incremental/tracking_status.h"
#include "stored/refresh_plan.h"
#include "stored/upstream.h"

/* A source that is locked for longer is being rebuilt, which is no problem. */
#define LOCK_PATIENCE "100ms"

typedef enum HealthColumn
{
	HEALTH_REFRESHED_AT,
	HEALTH_UNPLACED_FACTS,
	HEALTH_BROKEN_NODES,
	HEALTH_INCREMENTAL,
	HEALTH_LAST_ERROR,
	HEALTH_PROBLEM,
	HEALTH_COLUMNS
} HealthColumn;

typedef struct Health
{
	const char *name;
	const StoredObject *object; /* NULL if it has no row, or once that has been returned */
	NullableDatum columns[HEALTH_COLUMNS];
	List *upstream; /* of Upstream: the hierarchies that it reads itself */
} Health;

static Health *
health_create(const char *name)
{
	Health *health = palloc0(sizeof(Health));

	health->name = name;
	for (HealthColumn column = 0; column < HEALTH_COLUMNS; column++)
		health->columns[column].isnull = true;
	health->columns[HEALTH_INCREMENTAL] = (NullableDatum){BoolGetDatum(false), false};
	return health;
}

static void
set_column(Health *health, HealthColumn column, Datum value)
{
	health->columns[column] = (NullableDatum){value, false};
}

/* The first problem is the one that is shown. A NULL sentence is none. */
static void
note_problem(Health *health, const char *sentence)
{
	if (sentence != NULL && health->columns[HEALTH_PROBLEM].isnull)
		set_column(health, HEALTH_PROBLEM, CStringGetTextDatum(sentence));
}

/* Takes the row's leading columns, which are all passed by value. */
static void
keep_columns(TupleTableSlot *row, void *argument)
{
	Health *health = argument;

	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
		health->columns[i] = (NullableDatum){row->tts_values[i], row->tts_isnull[i]};
}

static void
set_leading_columns(Health *health, const char *sql)
{
	QueryInputs inputs = {0};

	query_add_param(&inputs, INT4OID, Int32GetDatum(health->object->id), false);
	catalog_write(sql, &inputs, keep_columns, health);
}

static bool
role_may_run(const char *name, const StoredObject *object)
{
	Oid role = get_role_oid(name, true);

	if (!OidIsValid(role))
		return false;
	return kind_info(object->kind)->switches_role ? has_privs_of_role(role, object->owner)
												  : role == object->owner;
}

static void
check_job(Health *health)
{
	const StoredObject *object = health->object;
	CronJob job = cron_job_find(object);

	if (job.role != NULL && !role_may_run(job.role, object))
		note_problem(
			health,
			psprintf(
				"Its job logs in as role \"%s\", which cannot run it, so it must be scheduled again.",
				job.role));
	if (job.last_error == NULL)
		return;
	set_column(health, HEALTH_LAST_ERROR,
			   CStringGetTextDatum(trim_space(job.last_error, strlen(job.last_error))));
	note_problem(health, "Its last scheduled run failed, for the reason in last_error.");
}

/* Version 0.1.0 took the table's foreign key to itself for the link, which moved every value up. */
static bool
is_linked_to_parent(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return measure->format < MEASURE_FORMAT && strcmp(measure->facts, stored->nodes) == 0 &&
		   stored->spec.parent != NULL && measure->spec.links != NULL &&
		   strcmp(measure->spec.links, stored->spec.parent) == 0;
}

static void
check_measures(Health *health, const StoredHierarchy *stored)
{
	ListCell *cell;

	foreach (cell, stored->measures)
	{
		const StoredMeasure *measure = lfirst(cell);

		if (is_linked_to_parent(stored, measure))
			note_problem(
				health,
				psprintf(
					"Measure \"%s\" counts each row at its parent, since its link is the parent column %s: replace it without links, or with that link if it is meant.",
					measure->type, measure->spec.links));
		if (!measure->refreshed)
			note_problem(health,
						 psprintf("Measure \"%s\" has not been refreshed since it was defined.",
								  measure->type));
	}
}

static void
check_findings(Health *health)
{
	const char *id = health->object->id_text;
	List *rows = catalog_query(
		"SELECT nodes = 0, NULLIF(broken_nodes, 0) FROM hierroll.hierarchy_finding WHERE object_id = $1::int",
		id);
	char **row = rows ? linitial(rows) : NULL;

	if (row != NULL && text_bool(row[0]))
		note_problem(health, "It had no nodes at its last refresh.");
	if (row != NULL && row[1] != NULL)
		note_problem(
			health,
			psprintf(
				"Missing parents or loops break %s of its nodes, and hierroll.problems lists them.",
				row[1]));

	rows = catalog_query(
		"SELECT measure_type, unplaced_facts, lost_by_time > 0 FROM hierroll.measure_finding "
		"WHERE object_id = $1::int AND is_problem ORDER BY measure_type LIMIT 1",
		id);
	row = rows ? linitial(rows) : NULL;
	if (row != NULL)
		note_problem(
			health,
			psprintf(
				"Measure \"%s\" leaves out %s of its facts for want of %s, and hierroll.unplaced lists them.",
				row[0], row[1], text_bool(row[2]) ? "a time or a place at it" : "a matching node"));
}

static void
plan_a_refresh(void *argument)
{
	Health *health = argument;
	StoredHierarchy *stored = stored_hierarchy_load(health->object);
	SavedRole saved = stored_hierarchy_enter(stored);
	const RefreshPlan *plan;

	guc_set("lock_timeout", LOCK_PATIENCE);
	guc_set("client_min_messages", "error");
	plan = refresh_plan_make(stored, NULL);
	health->upstream = plan->upstream;
	check_first_copies_done(plan->sources);
	owner_leave(saved);
}

static void
note_refresh_error(Health *health, const ErrorData *error)
{
	if (error != NULL && error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
		note_problem(health, psprintf("It cannot be refreshed: %s.", error->message));
}

/* This finds a renamed column or table at once, and also for a job that we cannot see. */
static void
check_definition(Health *health, const StoredHierarchy *stored)
{
	if (stored->format != HIERARCHY_FORMAT)
	{
		note_problem(
			health, "Its tables and views are those of an earlier version, until it is refreshed.");
		return;
	}
	note_refresh_error(health, attempt(plan_a_refresh, health));
}

/* A later refresh of the other that wrote nothing has left the two in step. */
static bool
is_behind(const Health *health, const Upstream *upstream)
{
	NullableDatum own = health->columns[HEALTH_REFRESHED_AT];

	return !own.isnull && DatumGetTimestampTz(own.value) < upstream->refreshed_at &&
		   catalog_query("SELECT FROM hierroll.run_log WHERE object_id = $2::int "
						 "AND rows_written > 0 AND started_at + duration > (SELECT max(started_at) "
						 "FROM hierroll.run_log WHERE object_id = $1::int) "
						 "IS NOT FALSE LIMIT 1",
						 health->object->id_text, psprintf("%d", upstream->id)) != NIL;
}

/* What makes the stored numbers wrong or old, apart from the problems of other hierarchies. */
static void
check_numbers(Health *health, const StoredHierarchy *stored)
{
	ListCell *cell;

	foreach (cell, health->upstream)
	{
		const Upstream *upstream = lfirst(cell);

		if (upstream->refreshed_at == DT_NOBEGIN)
			note_problem(
				health,
				psprintf(
					"It reads hierarchy \"%s\", which has not been refreshed since it was defined.",
					upstream->name));
		else if (is_behind(health, upstream))
			note_problem(
				health,
				psprintf(
					"It reads hierarchy \"%s\", which has changed since this one was refreshed.",
					upstream->name));
	}
	check_findings(health);
	check_measures(health, stored);
	if (health->columns[HEALTH_REFRESHED_AT].isnull)
		note_problem(health, "It has not been refreshed since it was defined.");
}

static void
read_hierarchy_columns(Health *health)
{
	/* Measures over one table share its facts, so only the largest of their counts is added. */
	set_leading_columns(
		health,
		"SELECT (SELECT CASE WHEN every(at IS NOT NULL) THEN min(at) END FROM "
		"(SELECT refreshed_at FROM hierroll.stored_hierarchy WHERE object_id = $1 UNION ALL "
		"SELECT refreshed_at FROM hierroll.stored_measure WHERE object_id = $1) refresh (at)), "
		"(SELECT (SELECT COALESCE(sum(most), 0)::bigint FROM (SELECT max(unplaced_facts) "
		"FROM hierroll.measure_finding JOIN hierroll.stored_measure USING (object_id, measure_type) "
		"WHERE object_id = $1 GROUP BY facts) by_table (most)) FROM hierroll.hierarchy_finding WHERE object_id = $1), "
		"(SELECT broken_nodes FROM hierroll.hierarchy_finding WHERE object_id = $1)");
}

static bool
has_problem(const Upstream *upstream)
{
	Health *health = health_create(upstream->qualified_name);
	const StoredHierarchy *stored;

	health->object = object_find(health->name, KIND_HIERARCHY);
	stored = stored_hierarchy_load(health->object);
	read_hierarchy_columns(health);
	check_definition(health, stored);
	check_numbers(health, stored);
	return !health->columns[HEALTH_PROBLEM].isnull;
}

/* What the refreshes of another owner's hierarchy have found is private. */
static void
look_upstream(void *argument)
{
	Health *health = argument;
	GucScope settings = guc_scope_begin();
	List *ordered;
	ListCell *cell;

	guc_set("lock_timeout", LOCK_PATIENCE);
	ordered = upstream_in_order(health->object, health->upstream);
	guc_scope_end(settings);
	foreach (cell, ordered)
	{
		const Upstream *upstream = lfirst(cell);

		if (upstream_is_ours(upstream) && has_problem(upstream))
		{
			note_problem(health,
						 psprintf("It depends on hierarchy \"%s\", which has a problem of its own.",
								  upstream->name));
			return;
		}
	}
}

static void
check_hierarchy(Health *health)
{
	const StoredHierarchy *stored = stored_hierarchy_load(health->object);
	TrackingStatus tracking;

	read_hierarchy_columns(health);
	if (!OidIsValid(health->object->owner))
		return;

	check_definition(health, stored);
	check_job(health);
	check_numbers(health, stored);
	if (health->upstream != NIL)
		note_refresh_error(health, attempt_and_undo(look_upstream, health));
	tracking = tracking_status(health->object);
	set_column(health, HEALTH_INCREMENTAL, BoolGetDatum(tracking.works));
	note_problem(health, tracking.problem);
}

static void
check_object(void *argument)
{
	Health *health = argument;
	const StoredObject *object = object_find(health->name, KIND_ANY);

	if (!has_privs_of_role(GetUserId(), object->owner))
		return;
	health->object = object;
	if (!OidIsValid(object->owner))
		note_problem(health,
					 "Its owner no longer exists, and hierroll.set_owner gives it another.");
	if (object->kind == KIND_HIERARCHY)
		check_hierarchy(health);
	else
	{
		set_leading_columns(health,
							"SELECT max(started_at) FROM hierroll.run_log WHERE object_id = $1");
		check_job(health);
	}
}

static void *
begin_health(FunctionCallInfo fcinfo, TupleDesc columns)
{
	Health *health;
	const ErrorData *error;

	require_current_version();
	health = health_create(required_text(fcinfo, "name"));

	/* Locks must not pile up over many objects. One that has just been dropped gets no row. */
	error = attempt_and_undo(check_object, health);
	if (error != NULL && error->sqlerrcode == ERRCODE_UNDEFINED_OBJECT)
		health->object = NULL;
	else if (error != NULL)
		ReThrowError(unconstify(ErrorData *, error));
	return health;
}

static bool
next_health_row(void *state, Datum *values, bool *nulls)
{
	Health *health = state;

	if (health->object == NULL)
		return false;
	for (HealthColumn column = 0; column < HEALTH_COLUMNS; column++)
	{
		values[column] = health->columns[column].value;
		nulls[column] = health->columns[column].isnull;
	}
	health->object = NULL;
	return true;
}

SQL_FUNCTION(hierroll_object_health);
Datum
hierroll_object_health(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_health, next_health_row);
}
