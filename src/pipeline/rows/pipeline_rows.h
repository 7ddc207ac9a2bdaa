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
 * Each store of source rows has the columns v1, v2, ... for the values, then "allowed", which says
 * whether the row meets the executable's own criteria, and "number", which counts the rows from 0
 * in the order of reading.
 */
typedef struct ExecutableRows
{
	PipelineRows *pipeline_rows;
	const Executable *executable;
	List *values;				/* of SqlExpr over the source */
	Bitmapset *lookup_values;	/* the numbers of those that children's lookups need */
	Bitmapset *deferred_values; /* and of those that are computed only for taken rows */
	RowStore *candidates;		/* the rows that criteria reach, and then their ancestors */
	uint64 reached;				/* how many the former are */
	List *place;	 /* of SqlExpr: the values that tell where a row lies in the source, or NIL */
	RowStore *taken; /* the rows to write; NULL until read, or if they could not be */
	RowStore *lookup_rows;		   /* all that a child may name, with the lookup values at least */
	struct Remembered *remembered; /* see remembered.h */
	List *problems;				   /* of char * */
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

/* Returns one with any columns, which lasts as long as the others. */
extern RowStore *create_other_store(PipelineRows *pipeline_rows, TupleDesc columns);

/* Adds a row of source values and numbers it. This is a RowHandler, whose argument is the store. */
extern void store_row(TupleTableSlot *row, void *store);

/* Returns a flag for each row number, all false. */
extern bool *new_row_flags(const ExecutableRows *rows);

/* Returns the store's rows whose flag is `wanted`. If all are, that is the store itself. */
extern RowStore *rows_with_flag(const ExecutableRows *rows, RowStore *store, const bool *flags,
								bool wanted);

#endif
