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

/* Some versions of pg_cron cut a job's name short, so what tells jobs apart comes first. */
char *
cron_job_name(const StoredObject *object)
{
	char *name = psprintf("hierroll %d %s.%s", object->id, get_database_name(MyDatabaseId),
						  object_qualified_name(object));

	name[pg_mbcliplen(name, strlen(name), NAMEDATALEN - 1)] = '\0';
	return name;
}

bool
cron_job_remove(const StoredObject *object)
{
	return cron_is_here() &&
		   catalog_query("SELECT cron.unschedule(jobid) FROM cron.job "
						 "WHERE database = current_database() AND starts_with(jobname, $1)",
						 psprintf("hierroll %d ", object->id)) != NIL;
}
