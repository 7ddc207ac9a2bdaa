/* hierroll.reconcile and hierroll.unplaced: which facts reach a root, and why the others do not. */
#include "postgres.h"

#include "pg/call.h"
#include "stored/report/classify.h"

/* A fact with several links falls into the first that applies. */
typedef enum Bucket
{
	BUCKET_PLACED,
	BUCKET_CYCLE,
	BUCKET_ORPHAN,
	BUCKET_UNKNOWN_RECORD,
	BUCKET_NO_LINK
} Bucket;

typedef struct Reconciliation
{
	const Measure *measure;
	const Forest *forest;
} Reconciliation;

static bool
classify_bucket(FactRow *row, const void *argument)
{
	static const Bucket by_status[] = {
		[NODE_OK] = BUCKET_PLACED, [NODE_ORPHAN] = BUCKET_ORPHAN, [NODE_CYCLE] = BUCKET_CYCLE};
	const Reconciliation *reconciliation = argument;
	Bucket bucket = row->has_link ? BUCKET_UNKNOWN_RECORD : BUCKET_NO_LINK;

	for (int i = 0; i < row->count; i++)
		bucket = Min(bucket, by_status[reconciliation->forest->flags[row->nodes[i]].status]);
	row->fact_class = bucket;
	return true;
}

static bool
classify_lost(FactRow *row, const void *argument)
{
	const Reconciliation *reconciliation = argument;

	/* A placed row is needed only to place the other rows of its fact. */
	classify_bucket(row, argument);
	return row->fact_class != BUCKET_PLACED || reconciliation->measure->fact_id != NIL;
}

/* A FROM item with the buckets' names, in the order that they are shown in. */
static char *
buckets_sql(void)
{
	return psprintf("(VALUES (1, %d, 'placed'), (2, %d, 'no link'), (3, %d, 'unknown record'), "
					"(4, %d, 'orphan'), (5, %d, 'cycle')) b (position, fact_class, name)",
					BUCKET_PLACED, BUCKET_NO_LINK, BUCKET_UNKNOWN_RECORD, BUCKET_ORPHAN,
					BUCKET_CYCLE);
}

static void *
begin_reconcile(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Selection *selection = selection_read(fcinfo, NULL);
	Classification *scan = classification_begin(fcinfo, selection);
	Reconciliation reconciliation = {selection->measure->measure,
									 classification_hierarchy(scan)->forest};
	const char *facts = classify_facts(scan, "NULL::boolean", classify_bucket, &reconciliation);
	Aggregate aggregate = reconciliation.measure->aggregate;

	return classification_finish(
		scan,
		psprintf(
			"SELECT b.name, COALESCE(f.facts, 0), COALESCE(f.value::numeric, %s) FROM %s "
			"LEFT JOIN (SELECT fact_class, pg_catalog.count(*), %s FROM %s GROUP BY 1) f (fact_class, facts, value) "
			"ON f.fact_class OPERATOR(pg_catalog.=) b.fact_class ORDER BY b.position",
			aggregate_info(aggregate)->empty_is_zero ? "0" : "NULL", buckets_sql(),
			aggregate_call_sql(aggregate, "value"), facts),
		columns);
}

SQL_FUNCTION(hierroll_reconcile);
Datum
hierroll_reconcile(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_reconcile, classification_next);
}

static void *
begin_unplaced(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Selection *selection = selection_read_measure(fcinfo);
	Classification *scan = classification_begin(fcinfo, selection);
	const Measure *measure = selection->measure->measure;
	Reconciliation reconciliation = {measure, classification_hierarchy(scan)->forest};
	const char *facts =
		classify_facts(scan, readable_row(measure->facts), classify_lost, &reconciliation);

	return classification_finish(
		scan,
		psprintf(
			"SELECT b.name, %s, pg_catalog.to_jsonb(fact) FROM %s JOIN %s "
			"ON kept.fact_class OPERATOR(pg_catalog.=) b.fact_class "
			"WHERE b.fact_class OPERATOR(pg_catalog.<>) %d ORDER BY b.position, 2 DESC NULLS LAST",
			contributed_value(measure, "kept.fact_class, value"), facts, buckets_sql(),
			BUCKET_PLACED),
		columns);
}

SQL_FUNCTION(hierroll_unplaced);
Datum
hierroll_unplaced(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_unplaced, classification_next);
}
