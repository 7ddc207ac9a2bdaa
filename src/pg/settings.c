/* Defines the hierroll.* settings. */
#include "postgres.h"

#include <limits.h>

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "pg/compat.h"
#include "pg/settings.h"

#define MAX_MEMORY_NAME "hierroll.max_memory"

int hierroll_max_depth = 10000;
int hierroll_max_routes = 10000000;
int hierroll_max_ancestors = 20000000;
int hierroll_max_periods = 5000;
int hierroll_max_memory = 4 * 1024 * 1024;
int hierroll_progress_interval = 5000;
char *hierroll_fold_segment = NULL;

/* Anyone may lower the limit. Values from other sources were checked when they were stored. */
static bool
check_max_memory(int *kilobytes, void **extra, GucSource source)
{
	if (source < PGC_S_CLIENT || InitializingParallelWorker || *kilobytes <= hierroll_max_memory ||
		*kilobytes <= pg_strtoint32(GetConfigOptionResetString(MAX_MEMORY_NAME)) ||
		pg_parameter_aclcheck(MAX_MEMORY_NAME, GetOuterUserId(), ACL_SET) == ACLCHECK_OK)
		return true;

	GUC_check_errcode(ERRCODE_INSUFFICIENT_PRIVILEGE);
	GUC_check_errmsg("permission denied to raise \"%s\"", MAX_MEMORY_NAME);
	GUC_check_errhint("Ask a superuser to raise it for your role.");
	return false;
}

void
settings_define(void)
{
	DefineCustomIntVariable("hierroll.max_depth", "Deepest hierarchy whose ancestors are listed.",
							NULL, &hierroll_max_depth, hierroll_max_depth, 0, INT_MAX, PGC_USERSET,
							0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"hierroll.max_routes", "Most routes that flatten lists beyond one for each node.", NULL,
		&hierroll_max_routes, hierroll_max_routes, 0, INT_MAX, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"hierroll.max_ancestors",
		"Most ancestors that a stored hierarchy lists beyond 200 for each node.", NULL,
		&hierroll_max_ancestors, hierroll_max_ancestors, 0, INT_MAX, PGC_USERSET, 0, NULL, NULL,
		NULL);
	DefineCustomIntVariable(
		"hierroll.max_periods", "Most days, weeks or months that a measure spans.", NULL,
		&hierroll_max_periods, hierroll_max_periods, 1, INT_MAX, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(MAX_MEMORY_NAME, "Most memory that one call may use in one process.",
							"Only a superuser can raise it.", &hierroll_max_memory,
							hierroll_max_memory, 1024, INT_MAX, PGC_USERSET, GUC_UNIT_KB,
							check_max_memory, NULL, NULL);
	DefineCustomIntVariable("hierroll.progress_interval",
							"Time between progress notices of a long call.", "Zero turns them off.",
							&hierroll_progress_interval, hierroll_progress_interval, 0, INT_MAX,
							PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomStringVariable(
		"hierroll.fold_segment", "Internal: set while parallel workers fold facts.", NULL,
		&hierroll_fold_segment, "", PGC_SUSET,
		GUC_NO_SHOW_ALL | GUC_NOT_IN_SAMPLE | GUC_DISALLOW_IN_FILE, NULL, NULL, NULL);
	MarkGUCPrefixReserved("hierroll");
}
