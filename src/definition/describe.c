/* What a definition holds and needs. None of this needs its tables to exist. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "definition/bind/needs.h"
#include "definition/stored_definition.h"
#include "pg/call.h"
#include "pg/quote.h"
#include "registry/catalog.h"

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
	const Graph *graph = definition_argument(fcinfo)->graph;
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
	const Graph *graph = definition_argument(fcinfo)->graph;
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

typedef struct NeedRows
{
	FunctionCallInfo fcinfo;
	AttInMetadata *columns;
} NeedRows;

static void
put_need(const Need *need, void *argument)
{
	const NeedRows *rows = argument;
	Oid relid = need->table.relid;

	put_row(rows->fcinfo, rows->columns,
			(const char *[]){need->role, need->table.object, need->field, type_text(need->type),
							 bool_text(need->field ? need->column != NULL : OidIsValid(relid)),
							 OidIsValid(relid) ? quote_relation(relid) : NULL,
							 need->column ? need->column->name : NULL});
}

SQL_FUNCTION(hierroll_definition_field_uses);

Datum
hierroll_definition_field_uses(PG_FUNCTION_ARGS)
{
	const Definition *definition = definition_argument(fcinfo);

	visit_needs(definition, put_need, &(NeedRows){fcinfo, begin_rows(fcinfo)});
	return (Datum) 0;
}
