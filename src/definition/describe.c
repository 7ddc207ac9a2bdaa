/* What a definition holds and needs. None of this needs its tables to exist. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "definition/dataset.h"
#include "definition/guess.h"
#include "definition/stored.h"
#include "pg/call.h"
#include "pg/quote.h"
#include "registry/catalog.h"

static Definition *
named_definition(FunctionCallInfo fcinfo)
{
	return definition_load(object_find(required_text(fcinfo, 0, "name"), KIND_DEFINITION));
}

/* Returns a row given as the text of each column. */
static void
put_row(FunctionCallInfo fcinfo, AttInMetadata *columns, const char **texts)
{
	tuplestore_puttuple(((ReturnSetInfo *) fcinfo->resultinfo)->setResult,
						BuildTupleFromCStrings(columns, unconstify(char **, texts)));
}

static AttInMetadata *
begin_rows(FunctionCallInfo fcinfo)
{
	InitMaterializedSRF(fcinfo, 0);
	return TupleDescGetAttInMetadata(((ReturnSetInfo *) fcinfo->resultinfo)->setDesc);
}

static const char *
array_text(List *texts)
{
	Datum *items = palloc(list_length(texts) * sizeof(Datum));
	ListCell *cell;

	foreach (cell, texts)
		items[foreach_current_index(cell)] = CStringGetTextDatum(lfirst(cell));
	return OidOutputFunctionCall(F_ARRAY_OUT,
								 PointerGetDatum(construct_array(items, list_length(texts), TEXTOID,
																 -1, false, TYPALIGN_INT)));
}

SQL_FUNCTION(hierroll_definition_nodes);
Datum
hierroll_definition_nodes(PG_FUNCTION_ARGS)
{
	const Graph *graph = named_definition(fcinfo)->graph;
	AttInMetadata *columns = begin_rows(fcinfo);
	ListCell *cell;

	foreach (cell, graph->steps)
	{
		const Step *step = lfirst(cell);

		put_row(fcinfo, columns,
				(const char *[]){step->name, step->action, array_text(step->input_names),
								 bool_text(step->unsupported == NULL), step->unsupported});
	}
	return (Datum) 0;
}

static const char *
type_text(ValueType type)
{
	return type == VALUE_UNKNOWN ? NULL : format_type_be(value_type_oid(type));
}

SQL_FUNCTION(hierroll_definition_variables);
Datum
hierroll_definition_variables(PG_FUNCTION_ARGS)
{
	const Graph *graph = named_definition(fcinfo)->graph;
	AttInMetadata *columns = begin_rows(fcinfo);
	ListCell *cell;

	foreach (cell, graph->variables)
	{
		const Variable *variable = lfirst(cell);

		put_row(fcinfo, columns,
				(const char *[]){variable->name,
								 variable->is_filter ? "filter" : type_text(variable->type),
								 variable->default_text});
	}
	return (Datum) 0;
}

/* Lists each use of a field. The SQL function on top merges the repeats. */
typedef struct Needs
{
	FunctionCallInfo fcinfo;
	AttInMetadata *columns;
	const Guesses *guesses;
} Needs;

static void
need_field(const Needs *needs, const char *role, Table table, const char *field,
		   const TableColumn *column, ValueType type)
{
	if (type == VALUE_UNKNOWN && column != NULL)
		type = operand_from_column("NULL", column->type).type;
	put_row(needs->fcinfo, needs->columns,
			(const char *[]){role, table.object, field, type_text(type),
							 bool_text(field ? column != NULL : OidIsValid(table.relid)),
							 OidIsValid(table.relid) ? quote_relation(table.relid) : NULL,
							 column ? column->name : NULL});
}

static Table
need_reference(const Needs *needs, const char *role, Table table, const char *relationship,
			   const char *object)
{
	Reference reference = table_follow(table, relationship, object);

	need_field(needs, role, table, reference.field, reference.column, VALUE_TEXT);
	need_field(needs, "read", reference.parent, "Id", reference.key, VALUE_TEXT);
	return reference.parent;
}

static void
need_path(const Needs *needs, Table table, const char *path, ValueType type, ValueType guess)
{
	const TableColumn *column;
	const char *dot;

	while ((column = table_find_column(table, path)) == NULL && (dot = strchr(path, '.')) != NULL)
	{
		table = need_reference(needs, "read", table, pnstrdup(path, dot - path), NULL);
		path = dot + 1;
	}
	need_field(needs, "read", table, path, column,
			   type == VALUE_UNKNOWN && column == NULL ? guess : type);
}

static void
need_source(const Needs *needs, const Definition *definition, const Step *step)
{
	Table table = table_of_source(&definition->sources, &definition->targets, step);
	FormulaUses uses = {0};
	ListCell *cell;

	if (step->source.fields == NIL)
		need_field(needs, "read", table, NULL, NULL, VALUE_UNKNOWN);
	foreach (cell, step->source.fields)
	{
		const SourceField *field = lfirst(cell);

		need_path(needs, table, field->name, field->declared.type,
				  guessed_type(needs->guesses, step, field->alias));
	}
	step_collect_uses(step, &uses);
	foreach (cell, uses.fields)
		need_path(needs, table, lfirst(cell), VALUE_UNKNOWN,
				  guessed_type(needs->guesses, step, lfirst(cell)));
}

/* `rows` is NULL if the types cannot be known without tables. */
static void
need_target(const Needs *needs, const Catalog *targets, const Step *step, const Select *rows)
{
	Table table = table_find(targets, step->write.object);
	ListCell *cell;

	foreach (cell, step->write.fields)
	{
		const WriteField *field = lfirst(cell);
		const Column *value = rows ? list_nth(rows->columns, foreach_current_index(cell)) : NULL;
		Table holder =
			field->relationship
				? need_reference(needs, "write", table, field->relationship, field->parent_object)
				: table;

		need_field(needs, field->relationship ? "read" : "write", holder, field->target,
				   table_find_column(holder, field->target),
				   value ? value->value.type : VALUE_UNKNOWN);
	}
}

SQL_FUNCTION(hierroll_definition_field_uses);
Datum
hierroll_definition_field_uses(PG_FUNCTION_ARGS)
{
	const Definition *definition = named_definition(fcinfo);
	const Binding *binding =
		definition_bind(definition, BIND_TO_CHECK, NULL, definition->graph->writes);
	Needs needs = {fcinfo, begin_rows(fcinfo), guess_types(definition->graph)};
	ListCell *cell;

	foreach (cell, definition->graph->steps)
	{
		const Step *step = lfirst(cell);

		if (step->kind == STEP_SOURCE && step->source.object != NULL)
			need_source(&needs, definition, step);
		else if (step->kind == STEP_WRITE)
			need_target(&needs, &definition->targets, step, binding->outputs[step->number]);
		else if (step->kind == STEP_DATASET && step->dataset.name != NULL)
		{
			const RangeVar *name = dataset_table_name(&definition->targets, step);
			Oid relid = get_relname_relid(name->relname, get_namespace_oid(name->schemaname, true));

			need_field(&needs, "write", (Table){NULL, step->dataset.name, relid}, NULL, NULL,
					   VALUE_UNKNOWN);
		}
	}
	return (Datum) 0;
}

/* Mermaid reads quotes, markup and entity codes even in a quoted label. */
static void
append_label(StringInfo diagram, const char *text)
{
	for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
		if (IS_HIGHBIT_SET(*c) || isalnum(*c) || strchr(" _-.,", *c) != NULL)
			appendStringInfoChar(diagram, *c);
		else
			appendStringInfo(diagram, "#%d;", *c < ' ' ? ' ' : *c);
}

static void
append_box(StringInfo diagram, const Step *step)
{
	const char *table = step->kind == STEP_SOURCE	 ? step->source.object
						: step->kind == STEP_WRITE	 ? step->write.object
						: step->kind == STEP_DATASET ? step->dataset.name
													 : NULL;

	appendStringInfo(diagram, "    n%d%s\"", step->number + 1, table ? "[(" : "[");
	append_label(diagram, step->name);
	appendStringInfoString(diagram, "<br>");
	append_label(diagram, table ? psprintf("%s %s", step->action, table) : step->action);
	appendStringInfo(diagram, "\"%s%s\n", table ? ")]" : "]",
					 step->unsupported ? ":::unsupported" : "");
}

SQL_FUNCTION(hierroll_definition_graph);
Datum
hierroll_definition_graph(PG_FUNCTION_ARGS)
{
	const Graph *graph = named_definition(fcinfo)->graph;
	bool has_unsupported = false;
	StringInfoData diagram;
	ListCell *cell;
	ListCell *input;

	initStringInfo(&diagram);
	appendStringInfoString(&diagram, "flowchart LR\n");
	foreach (cell, graph->steps)
	{
		const Step *step = lfirst(cell);

		append_box(&diagram, step);
		foreach (input, step->inputs)
			appendStringInfo(&diagram, "    n%d --> n%d\n", ((Step *) lfirst(input))->number + 1,
							 step->number + 1);
		has_unsupported |= step->unsupported != NULL;
	}
	if (has_unsupported)
		appendStringInfoString(&diagram,
							   "    classDef unsupported stroke:#c00,stroke-dasharray:4\n");
	PG_RETURN_TEXT_P(cstring_to_text(diagram.data));
}
