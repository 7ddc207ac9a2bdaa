/* Runs our fixed statements on the extension's tables, and keeps others from writing them. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_authid_d.h"
#include "catalog/pg_type_d.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "pg/role.h"
#include "registry/catalog.h"

/* Within catalog_under_snapshot. */
static bool keeps_snapshot = false;

static SavedRole
enter_catalog(void)
{
	SavedRole saved = role_switch(BOOTSTRAP_SUPERUSERID);

	guc_set("search_path", "pg_catalog, pg_temp");
	guc_set("standard_conforming_strings", "on");
	guc_set("array_nulls", "on");

	/* Otherwise foreign keys might not cascade. */
	guc_set("session_replication_role", "origin");

	/* Under SERIALIZABLE, scanning a whole table would set unrelated objects in conflict. */
	guc_set("enable_seqscan", "off");
	guc_set("jit", "off");
	return saved;
}

uint64
catalog_write(const char *sql, const QueryInputs *inputs, RowHandler handler, void *argument)
{
	SavedRole saved = enter_catalog();
	uint64 rows = query_run_fixed(sql, inputs, false, handler, argument);

	role_restore(saved);
	return rows;
}

static void
keep_row_as_text(TupleTableSlot *row, void *argument)
{
	List **rows = argument;
	TupleDesc columns = row->tts_tupleDescriptor;
	char **texts = palloc0(columns->natts * sizeof(char *));

	for (int i = 0; i < columns->natts; i++)
	{
		Oid output;
		bool is_varlena;

		if (row->tts_isnull[i])
			continue;
		getTypeOutputInfo(TupleDescAttr(columns, i)->atttypid, &output, &is_varlena);
		texts[i] = OidOutputFunctionCall(output, row->tts_values[i]);
	}
	*rows = lappend(*rows, texts);
}

List *
catalog_query_with(const char *sql, const char *const *params, int count)
{
	QueryInputs inputs = {0};
	List *rows = NIL;
	SavedRole saved;

	for (int i = 0; i < count; i++)
		query_add_param(&inputs, TEXTOID, params[i] ? CStringGetTextDatum(params[i]) : 0,
						params[i] == NULL);

	/* A parallel query cannot take a new snapshot. */
	saved = enter_catalog();
	query_run_fixed(sql, &inputs, keeps_snapshot || IsInParallelMode(), keep_row_as_text, &rows);
	role_restore(saved);
	return rows;
}

void
catalog_under_snapshot(void (*work)(void *), void *argument)
{
	bool outer = keeps_snapshot;

	PG_TRY();
	{
		keeps_snapshot = true;
		work(argument);
	}
	PG_FINALLY();
	{
		keeps_snapshot = outer;
	}
	PG_END_TRY();
}

SQL_FUNCTION(hierroll_guard_catalog);
Datum
hierroll_guard_catalog(PG_FUNCTION_ARGS)
{
	const TriggerData *event = (TriggerData *) fcinfo->context;

	/* A cascade runs as the table's owner, who may have ceased to be a superuser. */
	if (!CALLED_AS_TRIGGER(fcinfo) ||
		!owns_relation(RelationGetRelid(event->tg_relation), GetUserId()))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to write a table of extension \"hierroll\""),
				errhint("Use the extension's procedures."));
	return PointerGetDatum(NULL);
}
