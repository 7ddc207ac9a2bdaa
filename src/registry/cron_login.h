/* Whether pg_cron could run a job as the current user in this database. */
#ifndef HIERROLL_REGISTRY_CRON_LOGIN_H
#define HIERROLL_REGISTRY_CRON_LOGIN_H

/* Raises an error, with the way to put it right, if it could not. pg_cron must be loaded. */
extern void check_cron_can_log_in(void);

#endif
