/*
 * What drill and unplaced share: a list of facts, as they are now.
 *
 * The facts are read as the owner, and linked as a rollup links them. The rows that a report wants
 * are kept with a class, and a second query makes the report of them.
 */
#ifndef HIERROLL_STORED_REPORT_CLASSIFY_H
#define HIERROLL_STORED_REPORT_CLASSIFY_H

#include "hierarchy/loaded_branch.h"
#include "rollup/fact_list.h"
#include "stored/report/selection.h"

typedef struct Classification Classification;

typedef struct FactClass
{
	int32 number; /* of the rows of one fact, that with the lowest holds */
	Datum factor; /* a numeric */
} FactClass;

/* The fact's preferred node is the branch's top. */
typedef FactClass (*Classifier)(const ListedFact *fact, const void *argument);

/* Becomes the owner, checks the hierarchy and the measure, and locks their sources. */
extern SavedRole enter_sources(const Selection *selection);

/* Does that until classification_finish, and reads the hierarchy or the selected branch. */
extern Classification *classification_begin(FunctionCallInfo fcinfo, const Selection *selection);
extern const LoadedBranch *classification_branch(const Classification *scan);

/*
 * These return a FROM item that has each fact once, with the columns fact_class, factor, value and
 * fact. The first has the facts that are linked into the branch. In the second the class is a
 * Bucket, and all facts are there but for some that are placed.
 */
extern const char *classify_linked_facts(Classification *scan, Classifier classifier,
										 const void *argument);
extern const char *classify_lost_facts(Classification *scan);

/*
 * SQL for what a fact adds to a total. Under count_distinct, the first of the facts that agree in
 * some columns, `value` among them, counts 1 and the rest 0, so that those too add up.
 */
extern const char *contributed_value(const Measure *measure, const char *distinct_within);

/* Runs a query on the FROM item, and returns the state for classification_next, a NextRow. */
extern Classification *classification_finish(Classification *scan, const char *sql,
											 TupleDesc columns);
extern bool classification_next(void *state, Datum *values, bool *nulls);

#endif
