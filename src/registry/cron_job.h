/* The pg_cron job of a stored object. */
#ifndef HIERROLL_REGISTRY_CRON_JOB_H
#define HIERROLL_REGISTRY_CRON_JOB_H

#include "registry/stored_object.h"

/* Whether pg_cron is installed in this database. */
extern bool cron_is_here(void);

extern char *cron_job_name(const StoredObject *object);

typedef struct CronJob
{
	const char *role;		/* that it logs in as; NULL if this database knows of no job */
	const char *last_error; /* NULL unless the last run that has ended failed */
} CronJob;

extern CronJob cron_job_find(const StoredObject *object);

/* Removes the job, whichever role scheduled it. Returns false if this database knows of none. */
extern bool cron_job_remove(const StoredObject *object);

#endif
