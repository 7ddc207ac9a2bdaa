/*
 * What reconcile and drill share: where the facts go, as they are now.
 *
 * The facts are read as the owner, and the hierarchy itself says which nodes each row is linked to.
 * The rows are kept with a class that follows from that, and a second query makes the report of
 * them.
 */
#ifndef HIERROLL_STORED_REPORT_CLASSIFY_H
#define HIERROLL_STORED_REPORT_CLASSIFY_H

#include "hierarchy/loaded_branch.h"
#include "stored/report/selection.h"

typedef struct Classification Classification;

typedef struct FactRow
{
	bool has_link;		/* that is not NULL or empty */
	const int32 *nodes; /* that it is linked to */
	int count;

	/* The classifier sets these. Of the rows of one fact, that with the lowest class holds. */
	int32 fact_class;
	Datum factor; /* a numeric, which starts as 1 */
} FactRow;

/* False leaves the row out. */
typedef bool (*Classifier)(FactRow *row, const void *argument);

/* Becomes the owner, until classification_finish, and reads the hierarchy or the selected branch.
 */
extern Classification *classification_begin(FunctionCallInfo fcinfo, const Selection *selection);
extern const Hierarchy *classification_hierarchy(const Classification *scan);
extern const LoadedBranch *classification_branch(const Classification *scan);

/*
 * `fact` is the SQL for what to keep of a row. Returns a FROM item that has each fact once, with
 * the columns fact_class, factor, value and fact.
 */
extern const char *classify_facts(Classification *scan, const char *fact, Classifier classifier,
								  const void *argument);

/* SQL for as much of a fact's row as may be selected. */
extern const char *readable_row(const Scope *facts);

/*
 * SQL for what a fact adds to a total. Under count_distinct, the first of the facts that agree in
 * some columns, `value` among them, counts 1 and the rest 0, so that those too add up.
 */
extern const char *contributed_value(const Measure *measure, const char *distinct_within);

/* Runs a query on the FROM item. The result is the state for classification_next, which is a
 * NextRow. */
extern Classification *classification_finish(Classification *scan, const char *sql,
											 TupleDesc columns);
extern bool classification_next(void *state, Datum *values, bool *nulls);

#endif
