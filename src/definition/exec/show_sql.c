/* hierroll.definition_sql: prints the statements of a run, or one query for a node. */
#include "postgres.h"

#include "utils/builtins.h"

#include "definition/definition_argument.h"
#include "definition/exec/output.h"
#include "pg/call.h"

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
	RunPlan plan = run_plan(definition, BIND_TO_SHOW, NULL);
	ListCell *cell;

	append_parameters(sql, plan.stages->binding);
	foreach (cell, plan.outputs)
	{
		Select *result = ((Output *) lfirst(cell))->rows;
		Select *stage;

		while ((stage = stages_next(plan.stages, result)) != NULL)
			append_stored(sql, stage);
		append_stored(sql, result);
	}
	foreach (cell, plan.outputs)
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
		append_node(&sql, definition, node_argument(fcinfo, definition));
	PG_RETURN_TEXT_P(cstring_to_text(sql.data));
}

SQL_FUNCTION(hierroll_definition_sql);
Datum
hierroll_definition_sql(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, definition_sql);
}
