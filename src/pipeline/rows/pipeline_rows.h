/*
 * What one validation or run holds beside its plan: each executable's source rows, and the problems
 * that have been found with them.
 */
#ifndef HIERROLL_PIPELINE_ROWS_PIPELINE_ROWS_H
#define HIERROLL_PIPELINE_ROWS_PIPELINE_ROWS_H

#include "utils/resowner.h"

#include "pg/rowstore.h"
#include "pipeline/plan/executable.h"

typedef struct PipelineRows PipelineRows;

/*
 * Each store has the columns v1, v2, ... for the values, then "allowed", which says whether
 * cascading criteria reach the row, and "number", which counts the rows from 0 in the order of
 * reading.
 */
typedef struct ExecutableRows
{
	PipelineRows *pipeline_rows;
	const Executable *executable;
	List *values;			  /* of SqlExpr over the source */
	Bitmapset *lookup_values; /* the numbers of those that children's lookups need */
	RowStore *taken;		  /* the rows to write; NULL until read, or if they could not be */
	uint64 numbered;		  /* how many were read, which is more than any taken row's number */
	RowStore *lookup_rows;	  /* all that a child may name, with the lookup values at least */
	List *problems;			  /* of char * */
} ExecutableRows;

struct PipelineRows
{
	const PipelinePlan *plan;
	ExecutableRows *by_position;
	bool collects_problems;		  /* as a validation does, where a run raises the first */
	List *stores;				  /* of RowStore, to be ended */
	ResourceOwner resource_owner; /* of their files */
	int aliases;				  /* how many have been given out */
};

extern PipelineRows *pipeline_rows_create(const PipelinePlan *plan, bool collects_problems);
extern void pipeline_rows_end(PipelineRows *pipeline_rows);

static inline ExecutableRows *
rows_of(const PipelineRows *pipeline_rows, const Executable *executable)
{
	Assert(executable->plan == pipeline_rows->plan);
	return &pipeline_rows->by_position[executable->position];
}

/* Has the stores keep a value, and returns the N of its column vN. Call it before any is made. */
extern int add_value(ExecutableRows *rows, SqlExpr *value);

/* Returns the N of a value that was added. */
extern int value_number(const ExecutableRows *rows, const SqlExpr *value);

/* Returns an empty store with the executable's columns. */
extern RowStore *create_store(const ExecutableRows *rows);

/* Narrows the taken rows down, by row number. The lookup rows stay as they are. */
extern void keep_rows(ExecutableRows *rows, const bool *wanted);

#endif
