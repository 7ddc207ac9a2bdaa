/* Running a definition, previewing a node, and showing the SQL of either. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "definition/exec/dataset.h"
#include "definition/exec/output.h"
#include "definition/stored_definition.h"
#include "pg/call.h"
#include "pg/snapshot.h"
#include "registry/created_relation.h"
#include "registry/owner.h"
#include "registry/run_log.h"

static SavedRole
enter_definition(const StoredObject *object)
{
	SavedRole saved = owner_enter(object);

	/* Estimates multiply along a chain of joins, and compiling wide rows can take minutes. */
	guc_set("jit", "off");
	return saved;
}

static void
refuse_shared_dataset(List *outputs, const Output *output)
{
	ListCell *cell;

	foreach (cell, output->dataset ? outputs : NIL)
	{
		const Output *other = lfirst(cell);

		if (equal(other->dataset, output->dataset))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
					errmsg("nodes \"%s\" and \"%s\" both fill dataset \"%s\"", other->step->name,
						   output->step->name, output->dataset->relname),
					errhint("Append their rows, and store them once."));
	}
}

static List *
bind_outputs(const Definition *definition, BindMode mode, const Doc *values, Stages **stages,
			 List **read_relids)
{
	const Graph *graph = definition->graph;
	List *outputs = NIL;
	List *results = NIL;
	Binding *binding;
	ListCell *cell;

	foreach (cell, graph->steps)
		refuse_unsupported(lfirst(cell));
	if (graph->writes == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("definition \"%s\" writes nothing", definition->object->name),
				errhint("Add a node that writes, or name a node to preview or show."));
	binding = definition_bind(definition, mode, values, graph->writes);
	foreach (cell, graph->writes)
	{
		Output *output = output_bind(binding, lfirst(cell));

		refuse_shared_dataset(outputs, output);
		outputs = lappend(outputs, output);
		results = lappend(results, output->rows);
	}
	*stages = stages_plan(binding, results);
	*read_relids = binding->read_relids;
	return outputs;
}

static uint64
run_outputs(const Definition *definition, const Doc *values)
{
	Stages *stages;
	List *read_relids;
	List *outputs = bind_outputs(definition, BIND_TO_RUN, values, &stages, &read_relids);
	const Step *writing = NULL;
	ErrorContextCallback context = {error_context_stack, step_error_context, &writing};
	uint64 written = 0;
	ListCell *cell;

	/* Someone else's table is refused before the work, and not after. */
	foreach (cell, outputs)
	{
		const RangeVar *dataset = ((Output *) lfirst(cell))->dataset;

		if (dataset != NULL)
			created_relation_find(definition->object, dataset->schemaname, dataset->relname);
	}

	/* The definition and its tables are locked by now. */
	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	check_snapshot_covers(read_relids);
	foreach (cell, outputs)
		output_read(lfirst(cell), stages);
	error_context_stack = &context;
	foreach (cell, outputs)
	{
		writing = ((Output *) lfirst(cell))->step;
		written += output_write(lfirst(cell), definition->object);
	}
	error_context_stack = context.previous;
	PopActiveSnapshot();
	return written;
}

static Datum
run_definition(PG_FUNCTION_ARGS)
{
	const StoredObject *object = object_open(required_text(fcinfo, "name"), KIND_DEFINITION, true);
	Run run = run_begin();
	SavedRole saved = enter_definition(object);

	run.rows_written = run_outputs(definition_load(object), variables_argument(fcinfo));
	owner_leave(saved);
	run_log_add(object, &run);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_run_definition);
Datum
hierroll_run_definition(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, run_definition);
}

/* Each row as one jsonb, whose keys are the fields' full names. */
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
	SavedRole saved = enter_definition(object);
	const Definition *definition = definition_load(object);
	Step *step = definition_step(definition, required_text(fcinfo, "node"));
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

/* A line break in a name would end the comment. */
static void
append_comment(StringInfo sql, const char *text)
{
	appendStringInfoString(sql, "-- ");
	for (; *text != '\0'; text++)
		appendStringInfoChar(sql, *text == '\n' || *text == '\r' ? ' ' : *text);
	appendStringInfoChar(sql, '\n');
}

static void
append_parameters(StringInfo sql, const Binding *binding)
{
	ListCell *cell;

	foreach (cell, binding->parameters)
	{
		const Variable *variable = lfirst(cell);

		append_comment(sql,
					   psprintf("$%d is %s, of type %s", foreach_current_index(cell) + 1,
								variable->name, format_type_be(value_type_oid(variable->type))));
	}
}

static void
append_stored(StringInfo sql, Select *select)
{
	append_comment(sql, psprintf("These rows are kept as %s", quote_identifier(select->name)));
	appendStringInfo(sql, "%s;\n\n", statement_sql(select, false));
}

static void
append_run(StringInfo sql, const Definition *definition)
{
	Stages *stages;
	List *outputs = bind_outputs(definition, BIND_TO_SHOW, NULL, &stages, &(List *){NIL});
	ListCell *cell;

	append_parameters(sql, stages->binding);
	foreach (cell, outputs)
	{
		Select *result = ((Output *) lfirst(cell))->rows;
		Select *stage;

		while ((stage = stages_next(stages, result)) != NULL)
			append_stored(sql, stage);
		append_stored(sql, result);
	}
	foreach (cell, outputs)
	{
		append_comment(sql, psprintf("Node \"%s\" writes", ((Output *) lfirst(cell))->step->name));
		appendStringInfo(sql, "%s\n", output_sql(lfirst(cell)));
	}
}

static void
append_node(StringInfo sql, const Definition *definition, Step *step)
{
	Binding *binding = definition_bind(definition, BIND_TO_SHOW, NULL, list_make1(step));
	Select *result = bind_result(binding, step);

	stages_plan(binding, list_make1(result));
	append_parameters(sql, binding);
	appendStringInfoString(sql, statement_sql(result, true));
}

static Datum
definition_sql(PG_FUNCTION_ARGS)
{
	const Definition *definition = definition_argument(fcinfo);
	StringInfoData sql;

	initStringInfo(&sql);
	if (optional_argument(fcinfo, "node").isnull)
		append_run(&sql, definition);
	else
		append_node(&sql, definition, definition_step(definition, optional_text(fcinfo, "node")));
	PG_RETURN_TEXT_P(cstring_to_text(sql.data));
}

SQL_FUNCTION(hierroll_definition_sql);
Datum
hierroll_definition_sql(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, definition_sql);
}
