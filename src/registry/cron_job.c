/* Names and removes stored objects' jobs in pg_cron's table. */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "commands/extension.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "registry/catalog.h"
#include "registry/cron_job.h"

bool
cron_is_here(void)
{
	return OidIsValid(get_extension_oid("pg_cron", true));
}

static char *
job_name_prefix(const StoredObject *object)
{
	return psprintf("hierroll %d ", object->id);
}

/* Some versions of pg_cron cut a job's name short, so what tells jobs apart comes first. */
char *
cron_job_name(const StoredObject *object)
{
	char *name = psprintf("%s%s.%s", job_name_prefix(object), get_database_name(MyDatabaseId),
						  object_qualified_name(object));

	name[pg_mbcliplen(name, strlen(name), NAMEDATALEN - 1)] = '\0';
	return name;
}

/* The object's jobs, whichever role scheduled them. */
#define OWN_JOBS "cron.job j WHERE j.database = current_database() AND starts_with(j.jobname, $1)"

CronJob
cron_job_find(const StoredObject *object)
{
	List *rows = NIL;

	if (cron_is_here())
		rows = catalog_query(
			"SELECT j.username, (SELECT CASE status WHEN 'failed' THEN COALESCE(return_message, status) END "
			"FROM cron.job_run_details WHERE jobid = j.jobid AND status IN ('succeeded', 'failed') "
			"ORDER BY runid DESC LIMIT 1) FROM " OWN_JOBS " ORDER BY 2 NULLS LAST",
			job_name_prefix(object));
	return rows ? (CronJob){((char **) linitial(rows))[0], ((char **) linitial(rows))[1]}
				: (CronJob){0};
}

bool
cron_job_remove(const StoredObject *object)
{
	return cron_is_here() && catalog_query("SELECT cron.unschedule(jobid) FROM " OWN_JOBS,
										   job_name_prefix(object)) != NIL;
}
