/*
 * Tries the login that pg_cron will make for each run of a job.
 *
 * By default pg_cron connects to cron.host without a password, which Debian's pg_hba.conf refuses.
 * The job then fails every time, and tells nobody. Only a real attempt takes account of all of
 * pg_hba.conf, user name maps, a password file and listen_addresses.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_database_d.h"
#include "commands/dbcommands.h"
#include "common/string.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "postmaster/postmaster.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "registry/cron_login.h"

#define LOGIN_TIMEOUT_SECONDS "5"

/* pg_cron has loaded libpq. Borrowing its functions spares every other server that library. */
#define libpq_function(name, type)                                                                 \
	((type) load_external_function("$libdir/pg_cron", name, true, NULL))

typedef void *(*Connect)(const char *const *keywords, const char *const *values, int expand_dbname);
typedef int (*Status)(const void *connection);
typedef char *(*ErrorMessage)(const void *connection);
typedef void (*Finish)(void *connection);

/* Returns libpq's message, or NULL if the login worked. */
static char *
try_login(const char *user, const char *database)
{
	Connect connect = libpq_function("PQconnectdbParams", Connect);
	Status status = libpq_function("PQstatus", Status);
	ErrorMessage message = libpq_function("PQerrorMessage", ErrorMessage);
	Finish finish = libpq_function("PQfinish", Finish);
	const char *const keywords[] = {"host", "port", "user", "dbname", "connect_timeout", NULL};
	const char *const values[] = {GetConfigOption("cron.host", false, false),
								  psprintf("%d", PostPortNumber),
								  user,
								  database,
								  LOGIN_TIMEOUT_SECONDS,
								  NULL};
	void *connection = connect(keywords, values, false);
	char failure[1024] = "";

	/* Nothing that could raise an error may come before the connection is closed. */
	if (status(connection) != 0)
		strlcpy(failure, message(connection), sizeof(failure));
	finish(connection);
	return failure[0] ? pchomp(failure) : NULL;
}

static bool
role_can_log_in(Oid role)
{
	HeapTuple row = SearchSysCache1(AUTHOID, ObjectIdGetDatum(role));
	bool can_log_in = HeapTupleIsValid(row) && ((Form_pg_authid) GETSTRUCT(row))->rolcanlogin;

	if (HeapTupleIsValid(row))
		ReleaseSysCache(row);
	return can_log_in;
}

void
check_cron_can_log_in(void)
{
	const char *user = GetUserNameFromId(GetUserId(), false);
	const char *database = get_database_name(MyDatabaseId);
	const char *failure;

	if (!role_can_log_in(GetUserId()))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("pg_cron cannot run a job as role \"%s\", which may not log in", user),
				errdetail("The role needs no password if pg_cron uses background workers."),
				errhint("Have a superuser run ALTER ROLE %s LOGIN.", quote_identifier(user)));
	if (database_aclcheck(MyDatabaseId, GetUserId(), ACL_CONNECT) != ACLCHECK_OK)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"pg_cron cannot run a job as role \"%s\", which may not connect to this database",
				user),
			errhint("Have a superuser run GRANT CONNECT ON DATABASE %s TO %s.",
					quote_identifier(database), quote_identifier(user)));
	if (strcmp(GetConfigOption("cron.use_background_workers", false, false), "on") == 0)
		return;

	failure = try_login(user, database);
	CHECK_FOR_INTERRUPTS();
	if (failure != NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("pg_cron cannot connect as role \"%s\", so the job would never run", user),
			errdetail_internal("%s", failure),
			errhint(
				"Have a superuser run ALTER SYSTEM SET cron.use_background_workers = on, and restart the server."));
}
