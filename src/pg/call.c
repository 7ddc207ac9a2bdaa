/* Gives the body of a SQL function its memory, and hands its result to the executor. */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/call.h"
#include "pg/memory.h"
#include "pg/progress.h"
#include "pg/row_packer.h"

typedef struct RowStream
{
	MemoryContext job;
	TupleDesc columns;
	void *state;
	Datum *values;
	bool *nulls;
	uint64 rows;
} RowStream;

static void
begin_result(FunctionCallInfo fcinfo)
{
	bool is_scalar = get_call_result_type(fcinfo, NULL, NULL) == TYPEFUNC_SCALAR;

	InitMaterializedSRF(fcinfo, is_scalar ? MAT_SRF_USE_EXPECTED_DESC : 0);
}

static Datum
copy_result(FunctionCallInfo fcinfo, Datum result)
{
	int16 length;
	bool by_value;

	get_typlenbyval(get_func_rettype(fcinfo->flinfo->fn_oid), &length, &by_value);
	return datumCopy(result, by_value, length);
}

Datum
call_as_job(FunctionCallInfo fcinfo, PGFunction body)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);
	Datum result;

	if (fcinfo->flinfo->fn_retset)
		begin_result(fcinfo);
	result = body(fcinfo);
	MemoryContextSwitchTo(caller);
	if (result != (Datum) 0 && !fcinfo->isnull)
		result = copy_result(fcinfo, result);
	MemoryContextDelete(job);
	return result;
}

static void
add_result_row(TupleTableSlot *row, void *argument)
{
	const ReturnSetInfo *result = argument;

	tuplestore_putvalues(result->setResult, result->setDesc, row->tts_values, row->tts_isnull);
}

void
return_query(FunctionCallInfo fcinfo, const char *sql, const QueryInputs *inputs, const char *phase)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	List *types = NIL;

	Assert(fcinfo->flinfo->fn_retset && result->returnMode == SFRM_Materialize);
	for (int i = 0; i < result->setDesc->natts; i++)
		types = lappend_oid(types, TupleDescAttr(result->setDesc, i)->atttypid);
	query_read_typed(sql, inputs, phase, types, add_result_row, result);
}

static RowStream *
begin_stream(FunctionCallInfo fcinfo, BeginRows begin, TupleDesc columns, MemoryContext parent)
{
	MemoryContext job = job_context_create(parent);
	MemoryContext caller = MemoryContextSwitchTo(job);
	RowStream *stream = palloc0(sizeof(RowStream));

	stream->job = job;
	stream->columns = BlessTupleDesc(CreateTupleDescCopy(columns));
	stream->values = palloc0(columns->natts * sizeof(Datum));
	stream->nulls = palloc(columns->natts * sizeof(bool));
	stream->state = begin(fcinfo, stream->columns);
	MemoryContextSwitchTo(caller);
	return stream;
}

static bool
advance_stream(RowStream *stream, NextRow next)
{
	CHECK_FOR_INTERRUPTS();
	memset(stream->nulls, false, stream->columns->natts * sizeof(bool));
	if (!next(stream->state, stream->values, stream->nulls))
		return false;
	if (++stream->rows % ROWS_PER_PROGRESS_CHECK == 0)
		progress_report("returning rows", stream->rows);
	return true;
}

/* In FROM the executor stores every row anyway, and storing them here saves it a copy. */
static Datum
return_all_rows(FunctionCallInfo fcinfo, BeginRows begin, NextRow next)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	RowStream *stream;
	RowPacker *packer;
	MemoryContext row_context;
	MemoryContext caller;

	InitMaterializedSRF(fcinfo, 0);
	stream = begin_stream(fcinfo, begin, result->setDesc, CurrentMemoryContext);
	row_context = AllocSetContextCreate(stream->job, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(stream->job);
	packer = row_packer_create(result->setResult, stream->columns);
	MemoryContextSwitchTo(row_context);
	while (advance_stream(stream, next))
	{
		row_packer_put(packer, stream->values, stream->nulls);

		/* Short rows share the context's first block, since a reset costs a tenth of such a row. */
		if (MemoryContextMemAllocated(row_context, true) > ALLOCSET_DEFAULT_INITSIZE)
			MemoryContextReset(row_context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(stream->job);
	return (Datum) 0;
}

Datum
return_rows(FunctionCallInfo fcinfo, BeginRows begin, NextRow next)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	FuncCallContext *call;
	RowStream *stream;

	if (result != NULL && (result->allowedModes & SFRM_Materialize_Preferred))
		return return_all_rows(fcinfo, begin, next);

	if (SRF_IS_FIRSTCALL())
	{
		TupleDesc columns;

		call = SRF_FIRSTCALL_INIT();
		if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "return type must be a row type");
		call->user_fctx = begin_stream(fcinfo, begin, columns, call->multi_call_memory_ctx);
	}

	call = SRF_PERCALL_SETUP();
	stream = call->user_fctx;
	if (!advance_stream(stream, next))
		SRF_RETURN_DONE(call);
	SRF_RETURN_NEXT(
		call, HeapTupleGetDatum(heap_form_tuple(stream->columns, stream->values, stream->nulls)));
}
