/* hierroll.reconcile and hierroll.unplaced: which facts reach a root, and why the others do not. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/call.h"
#include "pg/strings.h"
#include "rollup/rollup.h"
#include "stored/report/classify.h"

/* The buckets in the order that they are shown in. */
static const struct
{
	Bucket bucket;
	const char *name;
} shown_buckets[BUCKETS] = {{BUCKET_PLACED, "placed"},
							{BUCKET_ELIMINATED, "eliminated"},
							{BUCKET_NO_LINK, "no link"},
							{BUCKET_NO_TIME, "no time"},
							{BUCKET_UNKNOWN_RECORD, "unknown record"},
							{BUCKET_ORPHAN, "orphan"},
							{BUCKET_CYCLE, "cycle"}};

typedef struct Reconciliation
{
	const Measure *measure;
	Rollup *rollup;
	int next; /* in shown_buckets */
} Reconciliation;

/* A copy of the measure whose filter keeps just the picked group. */
static Measure *
selected_measure(const Selection *selection)
{
	const Measure *whole = selection->measure->measure;
	Measure *measure = memcpy(palloc(sizeof(Measure)), whole, sizeof(Measure));
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	const char *condition;

	if (selection->group_values == NULL)
		return measure;
	if (whole->facts->inputs != NULL)
		*inputs = *whole->facts->inputs;
	condition = selection_fact_condition(selection, inputs);
	measure->facts = memcpy(palloc(sizeof(Scope)), whole->facts, sizeof(Scope));
	measure->facts->inputs = inputs;
	measure->fact_filter = condition_with(measure->facts, whole->fact_filter, condition);
	return measure;
}

static void *
begin_reconcile(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Selection *selection = selection_read(fcinfo, NULL);
	SavedRole caller = enter_sources(selection);
	Measure *measure = selected_measure(selection);
	const Hierarchy *hierarchy = hierarchy_read(selection->stored->shape, list_make1(measure), NIL);
	Reconciliation *reconciliation = palloc0(sizeof(Reconciliation));

	/* Buckets do not show whether the rows of a weighted fact have different nodes. */
	if (measure->fact_id != NIL && measure->weight != NULL)
		rollup_measures(hierarchy, list_make1(measure));
	if (measure->fact_id == NIL)
		measure->groups = measure->group_by = NIL;
	measure->by_bucket = true;
	reconciliation->measure = measure;
	reconciliation->rollup = linitial(rollup_measures(hierarchy, list_make1(measure)));
	owner_leave(caller);
	return reconciliation;
}

static bool
can_have_bucket(const Measure *measure, Bucket bucket)
{
	return (bucket != BUCKET_ELIMINATED || measure->other_side != NULL) &&
		   (bucket != BUCKET_NO_TIME || measure->timing != NULL);
}

static bool
next_bucket(void *state, Datum *values, bool *nulls)
{
	Reconciliation *reconciliation = state;
	int place = reconciliation->next++;
	Numeric value;

	while (place < BUCKETS &&
		   !can_have_bucket(reconciliation->measure, shown_buckets[place].bucket))
		place = reconciliation->next++;
	if (place == BUCKETS)
		return false;
	values[0] = CStringGetTextDatum(shown_buckets[place].name);
	values[1] =
		Int64GetDatum(rollup_bucket(reconciliation->rollup, shown_buckets[place].bucket, &value));
	values[2] = NumericGetDatum(value);
	nulls[0] = nulls[1] = false;
	nulls[2] = value == NULL;
	return true;
}

SQL_FUNCTION(hierroll_reconcile);
Datum
hierroll_reconcile(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_reconcile, next_bucket);
}

/* A FROM item with each bucket's position, number and name. */
static char *
buckets_sql(void)
{
	List *rows = NIL;

	for (int i = 0; i < BUCKETS; i++)
		rows = lappend(rows, psprintf("(%d, %d, %s)", i, shown_buckets[i].bucket,
									  quote_literal_cstr(shown_buckets[i].name)));
	return psprintf("(VALUES %s) b (position, fact_class, name)", join_strings(rows, ", "));
}

static void *
begin_unplaced(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Selection *selection = selection_read_measure(fcinfo);
	Classification *scan = classification_begin(fcinfo, selection);
	const Measure *measure = selection->measure->measure;
	const char *facts = classify_lost_facts(scan);

	return classification_finish(
		scan,
		psprintf(
			"SELECT b.name, %s, pg_catalog.to_jsonb(fact) FROM %s JOIN %s "
			"ON kept.fact_class OPERATOR(pg_catalog.=) b.fact_class "
			"WHERE b.fact_class OPERATOR(pg_catalog.>) %d ORDER BY b.position, 2 DESC NULLS LAST",
			contributed_value(measure, "kept.fact_class, value"), facts, buckets_sql(),
			BUCKET_ELIMINATED),
		columns);
}

SQL_FUNCTION(hierroll_unplaced);
Datum
hierroll_unplaced(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_unplaced, classification_next);
}
