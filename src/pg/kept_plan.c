/* Finds prepared statements by their text. */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "pg/kept_plan.h"

typedef struct KeptPlan
{
	const char *sql;
	SPIPlanPtr plan;
} KeptPlan;

static uint32
hash_statement(const void *key, Size size)
{
	const char *sql = *(const char *const *) key;

	return hash_bytes((const unsigned char *) sql, strlen(sql));
}

static int
compare_statements(const void *a, const void *b, Size size)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

static SPIPlanPtr
prepare_statement(const char *sql, ParamListInfo params)
{
	int count = params ? params->numParams : 0;
	Oid *types = palloc(count * sizeof(Oid));
	SPIPlanPtr plan;

	for (int i = 0; i < count; i++)
		types[i] = params->params[i].ptype;
	plan = SPI_prepare_cursor(sql, count, types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\": %s", sql, SPI_result_code_string(SPI_result));
	return plan;
}

SPIPlanPtr
kept_plan(const char *sql, ParamListInfo params)
{
	static HTAB *plans = NULL;
	KeptPlan *kept;
	SPIPlanPtr plan;

	if (plans == NULL)
		plans = hash_create("hierroll plans", 64,
							&(HASHCTL){.keysize = sizeof(char *),
									   .entrysize = sizeof(KeptPlan),
									   .hash = hash_statement,
									   .match = compare_statements},
							HASH_ELEM | HASH_FUNCTION | HASH_COMPARE);
	kept = hash_search(plans, &sql, HASH_FIND, NULL);
	if (kept != NULL)
		return kept->plan;

	plan = prepare_statement(sql, params);
	sql = MemoryContextStrdup(TopMemoryContext, sql);
	kept = hash_search(plans, &sql, HASH_ENTER, NULL);
	return kept->plan = plan;
}
