/* Changes settings for a stretch of code, and holds our overrides of the planner. */
#include "postgres.h"

#include "utils/guc.h"

#include "pg/guc.h"

GucScope
guc_scope_begin(void)
{
	return (GucScope){NewGUCNestLevel()};
}

void
guc_scope_end(GucScope scope)
{
	AtEOXact_GUC(false, scope.level);
}

void
guc_set(const char *name, const char *value)
{
	set_config_option(name, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, ERROR, false);
}

/*
 * The planner prices each fetch as a read from disk, and would scan a million rows to find a few
 * thousand. Forbidding scans would be worse, since a user's table may lack the index.
 */
void
prefer_index_lookups(void)
{
	guc_set("random_page_cost", "0.01");
	guc_set("jit", "off");
}

void
prefer_hash_joins(void)
{
	guc_set("enable_hashjoin", "on");
	guc_set("enable_mergejoin", "off");
	guc_set("enable_nestloop", "off");
}
