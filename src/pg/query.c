/* Runs, plans and analyzes SQL through SPI. */
#include "postgres.h"

#include "executor/spi.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/kept_plan.h"
#include "pg/progress.h"
#include "pg/query.h"

typedef struct HandlerReceiver
{
	DestReceiver base;
	RowHandler handler;
	void *argument;
	MemoryContext context;
	const char *phase;
	const List *types;
	int columns; /* to fill in each row */
	uint64 rows;
} HandlerReceiver;

static const QueryInputs no_inputs = {0};

int
query_add_param(QueryInputs *inputs, Oid type, Datum value, bool isnull)
{
	int count = inputs->params ? inputs->params->numParams : 0;
	ParamListInfo params = makeParamList(count + 1);

	/* The old list is left as it is: a copy of the inputs may still use it. */
	if (count > 0)
		memcpy(params->params, inputs->params->params, count * sizeof(ParamExternData));
	params->params[count] = (ParamExternData){
		.value = value, .isnull = isnull, .pflags = PARAM_FLAG_CONST, .ptype = type};
	inputs->params = params;
	return count + 1;
}

void
query_add_rows(QueryInputs *inputs, const char *name, TupleDesc columns, Tuplestorestate *rows)
{
	EphemeralNamedRelation relation = palloc0(sizeof(EphemeralNamedRelationData));

	relation->md.name = pstrdup(name);
	relation->md.tupdesc = columns;
	relation->md.enrtype = ENR_NAMED_TUPLESTORE;
	relation->md.enrtuples = tuplestore_tuple_count(rows);
	relation->reldata = rows;
	inputs->relations = list_concat_copy(inputs->relations, list_make1(relation));
}

static bool
receive_row(TupleTableSlot *row, DestReceiver *self)
{
	HandlerReceiver *receiver = (HandlerReceiver *) self;
	MemoryContext executor_context = MemoryContextSwitchTo(receiver->context);

	slot_getsomeattrs(row, receiver->columns);
	receiver->handler(row, receiver->argument);
	if (++receiver->rows % ROWS_PER_PROGRESS_CHECK == 0 && receiver->phase != NULL)
		progress_report(receiver->phase, receiver->rows);
	MemoryContextSwitchTo(executor_context);
	return true;
}

void
check_type_unchanged(Oid base_type, Oid found)
{
	if (!OidIsValid(found) || getBaseType(found) != base_type)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("an argument changed its type during the call"),
			errdetail("It was of type %s when it was checked.", format_type_be(base_type)),
			errhint(
				"Run the call again, without changing search_path or the objects that it uses."));
}

void
check_column_types(const List *types, TupleDesc columns)
{
	ListCell *cell;

	foreach (cell, types)
	{
		int i = foreach_current_index(cell);

		if (OidIsValid(lfirst_oid(cell)))
			check_type_unchanged(lfirst_oid(cell), i < columns->natts
													   ? TupleDescAttr(columns, i)->atttypid
													   : InvalidOid);
	}
}

static void
start_receiver(DestReceiver *self, int operation, TupleDesc columns)
{
	HandlerReceiver *receiver = (HandlerReceiver *) self;

	receiver->columns = receiver->types ? list_length(receiver->types) : columns->natts;
	check_column_types(receiver->types, columns);
}

static void
stop_receiver(DestReceiver *self)
{
}

static uint64
execute(const char *sql, const QueryInputs *inputs, bool read_only, bool keeps_plan,
		const char *phase, const List *types, RowHandler handler, void *argument)
{
	/* SPI treats DestSPI and DestNone specially; any other label will do. */
	HandlerReceiver receiver = {
		.base = {receive_row, start_receiver, stop_receiver, stop_receiver, DestTuplestore},
		.handler = handler,
		.argument = argument,
		.context = CurrentMemoryContext,
		.phase = phase,
		.types = types};
	SPIExecuteOptions options = {.params = inputs->params,
								 .read_only = read_only,
								 .dest = handler ? &receiver.base : None_Receiver};
	ListCell *cell;
	int result;
	uint64 rows;

	SPI_connect();
	foreach (cell, inputs->relations)
		SPI_register_relation(lfirst(cell));
	result = keeps_plan ? SPI_execute_plan_extended(kept_plan(sql, inputs->params), &options)
						: SPI_execute_extended(sql, &options);
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", sql, SPI_result_code_string(result));
	rows = SPI_processed;
	SPI_finish();
	return rows;
}

uint64
query_read(const char *sql, const QueryInputs *inputs, const char *phase, RowHandler handler,
		   void *argument)
{
	return query_read_typed(sql, inputs, phase, NIL, handler, argument);
}

uint64
query_count(const char *sql, const QueryInputs *inputs)
{
	return query_read(sql, inputs, NULL, NULL, NULL);
}

uint64
query_read_typed(const char *sql, const QueryInputs *inputs, const char *phase, const List *types,
				 RowHandler handler, void *argument)
{
	return execute(sql, inputs ? inputs : &no_inputs, true, false, phase, types, handler, argument);
}

uint64
query_write(const char *sql, const QueryInputs *inputs, RowHandler handler, void *argument)
{
	return execute(sql, inputs ? inputs : &no_inputs, false, false, NULL, NIL, handler, argument);
}

uint64
query_run_fixed(const char *sql, const QueryInputs *inputs, bool read_only, RowHandler handler,
				void *argument)
{
	if (inputs == NULL)
		inputs = &no_inputs;
	return execute(sql, inputs, read_only, inputs->relations == NIL, NULL, NIL, handler, argument);
}

QueryEnvironment *
query_environment(const QueryInputs *inputs)
{
	QueryEnvironment *environment = create_queryEnv();
	ListCell *cell;

	foreach (cell, inputs ? inputs->relations : NIL)
		register_ENR(environment, lfirst(cell));
	return environment;
}

Query *
query_analyze(const char *sql, const QueryInputs *inputs)
{
	RawStmt *statement = linitial_node(RawStmt, raw_parser(sql, RAW_PARSE_DEFAULT));
	QueryEnvironment *environment = query_environment(inputs);

	if (inputs == NULL || inputs->params == NULL)
		return parse_analyze_fixedparams(statement, sql, NULL, 0, environment);
	return parse_analyze_withcb(statement, sql, inputs->params->parserSetup,
								inputs->params->parserSetupArg, environment);
}

PlannedStmt *
query_plan(const char *sql, const QueryInputs *inputs)
{
	Query *query = linitial_node(Query, pg_rewrite_query(query_analyze(sql, inputs)));

	return pg_plan_query(query, sql, CURSOR_OPT_PARALLEL_OK, inputs ? inputs->params : NULL);
}
