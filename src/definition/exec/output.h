/* What a write or dataset step does with its rows: read first, and written once all are read. */
#ifndef HIERROLL_DEFINITION_EXEC_OUTPUT_H
#define HIERROLL_DEFINITION_EXEC_OUTPUT_H

#include "definition/exec/stage.h"
#include "registry/object.h"

typedef struct Output
{
	const Step *step;
	Select *rows; /* a result */
	const RangeVar *dataset;
	Writeback writeback;
	List *parents; /* for each column, NULL or how to find the row that it refers to */
	IncomingRows *incoming;
} Output;

typedef struct RunPlan
{
	List *outputs; /* of Output, in the order of writing */
	Stages *stages;
} RunPlan;

/* A result with the fields of a bound step, each in its type's own SQL type. */
extern Select *bind_result(Binding *binding, const Step *step);

/* Binds all the steps that write, and what they read. Refuses a definition that cannot run. */
extern RunPlan run_plan(const Definition *definition, BindMode mode, const Doc *values);

/* The statements that write the output, for display. */
extern char *output_sql(Output *output);

/* Computes and keeps the rows. A run reads all its outputs before it writes any. */
extern void output_read(Output *output, Stages *stages);

/* Returns the number of rows written. */
extern uint64 output_write(Output *output, const StoredObject *definition);

#endif
