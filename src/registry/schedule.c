/* hierroll.schedule and hierroll.unschedule hand a stored object to pg_cron, and take it back. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/jsonb.h"

#include "pg/call.h"
#include "registry/cron_job.h"
#include "registry/cron_login.h"
#include "registry/object.h"
#include "registry/owner.h"

static char *
job_command(const StoredObject *object, Jsonb *variables)
{
	const char *arguments = quote_literal_cstr(object_qualified_name(object));

	if (variables != NULL)
	{
		if (!kind_info(object->kind)->takes_variables || !JB_ROOT_IS_OBJECT(variables))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("cannot pass these variables to %s \"%s\"", kind_name(object->kind),
						   object->name),
					errhint("Only a definition takes variables, as one JSON object."));
		arguments = psprintf("%s, %s", arguments,
							 quote_literal_cstr(JsonbToCString(NULL, &variables->root, 0)));
	}
	return psprintf("CALL hierroll.%s(%s)", kind_info(object->kind)->run_procedure, arguments);
}

/* Returns the database where pg_cron lives. */
static const char *
cron_database(void)
{
	const char *home = GetConfigOption("cron.database_name", true, false);
	const char *here = get_database_name(MyDatabaseId);

	/* The setting exists only once the library is loaded. */
	if (GetConfigOption("cron.max_running_jobs", true, false) == NULL || home == NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("scheduling needs pg_cron, which is not loaded"),
			errhint(
				"Install it (on Debian, postgresql-%s-cron), add pg_cron to shared_preload_libraries, set cron.database_name = %s and cron.use_background_workers = on, restart, and run CREATE EXTENSION pg_cron.",
				PG_MAJORVERSION, quote_literal_cstr(here)));
	if (strcmp(home, here) == 0 && !cron_is_here())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("scheduling needs pg_cron, which is not installed in this database"),
				errhint("Have a superuser run CREATE EXTENSION pg_cron."));
	return home;
}

/* `call` is what does the same there. Only a superuser may name a role in it, even their own. */
static void
check_cron_is_here(const char *home, const char *call)
{
	const char *user = quote_identifier(GetUserNameFromId(GetUserId(), false));

	if (strcmp(home, get_database_name(MyDatabaseId)) != 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("pg_cron lives in database \"%s\"", home),
			errdetail(
				"Connect to it as role %1$s. A superuser must once have run there: GRANT USAGE ON SCHEMA cron TO %1$s; GRANT EXECUTE ON FUNCTION cron.schedule_in_database TO %1$s;",
				user),
			errhint("Run this there: %s;", call));
}

SQL_FUNCTION(hierroll_schedule);
Datum
hierroll_schedule(PG_FUNCTION_ARGS)
{
	StoredObject *object = object_open(required_text(fcinfo, "name"), KIND_ANY, true);
	const char *user = GetUserNameFromId(GetUserId(), false);
	NullableDatum variables = optional_argument(fcinfo, "variables");
	const char *arguments =
		psprintf("%s, %s, %s", quote_literal_cstr(cron_job_name(object)),
				 quote_literal_cstr(required_text(fcinfo, "cron")),
				 quote_literal_cstr(job_command(
					 object, variables.isnull ? NULL : DatumGetJsonbP(variables.value))));
	const char *home;

	/* The job logs in as the role that schedules it. */
	owner_check_may_run(object);
	home = cron_database();
	check_cron_can_log_in();
	check_cron_is_here(home, psprintf("SELECT cron.schedule_in_database(%s, %s)", arguments,
									  quote_literal_cstr(get_database_name(MyDatabaseId))));
	if (schema_aclcheck(get_namespace_oid("cron", false), GetUserId(), ACL_USAGE) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("role \"%s\" may not use pg_cron", user),
				errhint("Have a superuser run GRANT USAGE ON SCHEMA cron TO %s.",
						quote_identifier(user)));
	cron_job_remove(object);
	query_write(psprintf("SELECT cron.schedule(%s)", arguments), NULL, NULL, NULL);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_unschedule);
Datum
hierroll_unschedule(PG_FUNCTION_ARGS)
{
	StoredObject *object = object_open_to_drop(required_text(fcinfo, "name"), KIND_ANY, false);

	check_cron_is_here(cron_database(),
					   psprintf("SELECT cron.unschedule(jobid) FROM cron.job WHERE jobname = %s",
								quote_literal_cstr(cron_job_name(object))));
	if (!cron_job_remove(object))
		ereport(NOTICE,
				errmsg("%s \"%s\" is not scheduled", kind_name(object->kind), object->name));
	PG_RETURN_VOID();
}
