/*
 * The first step of a refresh: what is to be read, and which rows of which tables follow from it.
 * A plan holds no results, and nothing changes it once it is made.
 */
#ifndef HIERROLL_STORED_REFRESH_PLAN_H
#define HIERROLL_STORED_REFRESH_PLAN_H

#include "stored/findings.h"
#include "stored/stored_tables.h"

/* A table that a refresh writes. */
typedef struct StoredTable
{
	Oid relid;
	List *columns; /* of OwnedColumn */
	int compared;  /* the later columns only identify a row, and are neither compared nor updated */
	bool is_private; /* it is a state table, whose rows do not count as written */
} StoredTable;

/* The rows of one measure_type in one table. */
typedef struct Series
{
	Measure *measure;
	const StoredTable *table;
	const char *type;
	Datum type_text;
	NullableDatum unit;
	const struct Series *shown; /* for a private one, that of its measure; else NULL */
} Series;

typedef struct RefreshPlan
{
	const StoredHierarchy *stored;
	List *measures; /* of StoredMeasure: those wanted */
	bool has_all_measures;
	List *sources;		   /* the OIDs of all that is read */
	List *upstream;		   /* of Upstream: the other hierarchies that have one of those tables */
	bool reads_own_totals; /* a source is a summary or target that this refresh writes */
	const Findings *last_findings;
	const StoredTable *node_table;
	List *tables; /* of StoredTable: the node table, and then those of the series */
	List *series; /* one for each of the measures, in order, and then any private ones */
} RefreshPlan;

/*
 * Checks the definition with all its measures, or with one, and finds and locks its sources and
 * tables. Call it as the owner, in a job context.
 */
extern const RefreshPlan *refresh_plan_make(StoredHierarchy *stored, StoredMeasure *only);

/* Returns another plan, which also fills these series and their tables. */
extern const RefreshPlan *refresh_plan_with(const RefreshPlan *plan, const List *series);

/* Returns a plan for just the measures at those places, and for those of the private series. */
extern const RefreshPlan *refresh_plan_part(const RefreshPlan *plan, const List *places,
											const List *private_series);

/* The Measure of each series. */
extern List *refresh_plan_measures(const RefreshPlan *plan);

/* Describes a table that has the columns of a summary or a target. */
extern StoredTable *plan_measure_table(Oid relid, List *columns, bool is_private);

extern Series *series_create(Measure *measure, const StoredTable *table, const char *type,
							 const char *unit);

#endif
