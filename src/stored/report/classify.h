/*
 * What reconcile and drill share: where the facts go, as they are now.
 *
 * The facts are read as the owner, and the hierarchy itself says which nodes each row is linked to.
 * The rows are kept with a verdict on that, and a second query makes the report of them.
 */
#ifndef HIERROLL_STORED_REPORT_CLASSIFY_H
#define HIERROLL_STORED_REPORT_CLASSIFY_H

#include "hierarchy/hierarchy.h"
#include "stored/report/selection.h"

typedef struct FactScan FactScan;

typedef struct FactRow
{
	const bool *null_links; /* for each part of each link */
	const int32 *nodes;		/* that it is linked to */
	int count;

	/* For the judge to set. Of the rows of one fact, that with the lowest verdict holds. */
	int32 verdict;
	Datum factor; /* a numeric, which starts as 1 */
} FactRow;

/* False leaves the row out. */
typedef bool (*Judge)(FactRow *row, const void *argument);

/* Becomes the owner, until fact_scan_finish, and reads the hierarchy. */
extern FactScan *fact_scan_begin(FunctionCallInfo fcinfo, const Selection *selection);
extern const Hierarchy *fact_scan_hierarchy(const FactScan *scan);

/*
 * `fact` is the SQL for what to keep of a row. Returns a FROM item that has each fact once, with
 * the columns verdict, factor, value and fact.
 */
extern const char *fact_scan_judge(FactScan *scan, const char *fact, Judge judge,
								   const void *argument);

/* Runs a query on that. The result is the state for fact_scan_next, which is a NextRow. */
extern FactScan *fact_scan_finish(FactScan *scan, const char *sql, TupleDesc columns);
extern bool fact_scan_next(void *state, Datum *values, bool *nulls);

#endif
