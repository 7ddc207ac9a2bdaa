/* hierroll.preview: runs a definition as far as one node, and returns that node's rows. */
#include "postgres.h"

#include "utils/builtins.h"

#include "definition/definition_argument.h"
#include "definition/exec/output.h"
#include "pg/call.h"
#include "pg/snapshot.h"
#include "registry/object.h"
#include "registry/owner.h"

/* The query gives each row as one jsonb, whose keys are the fields' full names. */
static char *
preview_sql(const Select *result, const char *rows, const char *limit)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "pg_catalog.to_jsonb(s.*)");
	foreach (cell, result->columns)
	{
		const Column *column = lfirst(cell);

		if (strlen(column->name) < NAMEDATALEN)
			continue;
		appendStringInfo(&sql, " #- ARRAY[%s] || pg_catalog.jsonb_build_object(%s::text, s.%s)",
						 quote_literal_cstr(short_name(column->name)),
						 quote_literal_cstr(column->name), column->quoted);
	}
	return psprintf("SELECT %s FROM (%s) s LIMIT %s", sql.data, rows, limit);
}

static Datum
preview(PG_FUNCTION_ARGS)
{
	const StoredObject *object = object_find(required_text(fcinfo, "name"), KIND_DEFINITION);
	SavedRole saved = definition_enter(object);
	const Definition *definition = definition_load(object);
	Step *step = node_argument(fcinfo, definition);
	Binding *binding =
		definition_bind(definition, BIND_TO_RUN, variables_argument(fcinfo), list_make1(step));
	Select *result = bind_result(binding, step);
	Stages *stages = stages_plan(binding, list_make1(result));
	NullableDatum limit = optional_argument(fcinfo, "row_limit");
	Statement *statement;

	if (!limit.isnull && DatumGetInt64(limit.value) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE),
				errmsg("argument \"row_limit\" must not be negative"),
				errhint("Pass NULL for all rows."));
	check_snapshot_covers(binding->read_relids);
	statement = statement_begin(stages, result);
	return_query(
		fcinfo,
		preview_sql(result, statement->sql,
					limit.isnull ? "ALL" : psprintf(INT64_FORMAT, DatumGetInt64(limit.value))),
		&statement->inputs, step_place(step, NULL));
	statement_end(statement);
	owner_leave(saved);
	return (Datum) 0;
}

SQL_FUNCTION(hierroll_preview);
Datum
hierroll_preview(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, preview);
}
