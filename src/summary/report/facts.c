/*
 * reconcile and drill: where the facts go, as they are now.
 *
 * Both read the facts as the owner, and have the hierarchy itself say which nodes each row is
 * linked to. The rows are kept with that verdict, and a second query makes one fact of those that
 * share a fact_id.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/numeric.h"

#include "forest/walk.h"
#include "pg/call.h"
#include "pg/memory.h"
#include "pg/strings.h"
#include "source/hierarchy.h"
#include "summary/report/selection.h"
#include "summary/sources.h"

/* The columns of the facts that are kept. The parts of the fact_id follow, and then the links. */
enum
{
	FACT_VERDICT, /* the lowest among a fact's rows holds */
	FACT_FACTOR,
	FACT_VALUE,
	FACT_ROW,
	FACT_FIRST_ID
};

typedef enum Bucket
{
	BUCKET_PLACED,
	BUCKET_CYCLE,
	BUCKET_ORPHAN,
	BUCKET_UNKNOWN_RECORD,
	BUCKET_NO_LINK
} Bucket;

typedef enum Contribution
{
	CONTRIBUTION_NODE,
	CONTRIBUTION_CHILD
} Contribution;

typedef struct FactScan FactScan;

/* Sets the verdict and factor of a row that is linked to these nodes. False leaves the row out. */
typedef bool (*Judge)(const FactScan *scan, const int32 *nodes, int count, Datum *values,
					  const bool *nulls);

struct FactScan
{
	const Selection *selection;
	const Measure *measure;
	const Hierarchy *hierarchy;
	SavedRole caller;
	Judge judge;
	int first_link;
	TupleDesc columns;
	Datum *values;
	Tuplestorestate *kept;

	/* For drill: what each node's facts are multiplied by on their way up; NULL outside the branch.
	 */
	int32 top;
	Numeric *factors;

	ExprContext *call_context;
	Tuplestorestate *result;
	TupleTableSlot *result_row;
};

/* Becomes the owner, until finish_scan. */
static FactScan *
begin_scan(FunctionCallInfo fcinfo, const Selection *selection, Judge judge)
{
	StoredHierarchy *stored = selection->stored;
	FactScan *scan = palloc0(sizeof(FactScan));

	scan->caller = stored_hierarchy_enter(stored);
	stored_hierarchy_check(stored);
	stored_measure_check(stored, selection->measure);
	measure_table_find(stored, selection->measure); /* so the selection has the right types */
	sources_lock(stored);

	scan->call_context = ((ReturnSetInfo *) fcinfo->resultinfo)->econtext;
	scan->selection = selection;
	scan->measure = selection->measure->measure;
	scan->hierarchy = hierarchy_read(stored->shape, list_make1(selection->measure->measure), NIL);
	scan->judge = judge;
	scan->first_link = FACT_FIRST_ID + list_length(scan->measure->fact_id);
	return scan;
}

static List *
append_sql(List *items, const List *expressions)
{
	ListCell *cell;

	foreach (cell, expressions)
		items = lappend(items, (char *) ((SqlExpr *) lfirst(cell))->sql);
	return items;
}

static const char *
value_sql(const Measure *measure)
{
	if (measure->value == NULL)
		return "1";
	if (measure->aggregate == AGGREGATE_COUNT)
		return psprintf("CASE WHEN %s IS DISTINCT FROM NULL THEN 1 END", measure->value->sql);
	if (measure->aggregate == AGGREGATE_COUNT_DISTINCT)
		return measure->value->sql;
	return psprintf("CAST(%s AS numeric)", measure->value->sql);
}

static char *
facts_query(const FactScan *scan, const char *row, QueryInputs *inputs)
{
	const Measure *measure = scan->measure;
	List *items = list_make1(psprintf("0 AS verdict, 1::numeric AS factor, %s AS value, %s AS fact",
									  value_sql(measure), row));
	ListCell *cell;

	foreach (cell, measure->fact_id)
		items = lappend(items, psprintf("%s AS id_%d", ((SqlExpr *) lfirst(cell))->sql,
										foreach_current_index(cell)));
	foreach (cell, measure->links)
		items = append_sql(items, lfirst(cell));
	return psprintf(
		"SELECT %s FROM %s WHERE %s%s", join_strings(items, ", "), measure->facts->from,
		measure->fact_filter ? measure->fact_filter->sql : "true",
		selection_group_condition(scan->selection, append_sql(NIL, measure->groups), inputs));
}

static void
judge_row(TupleTableSlot *row, void *argument)
{
	FactScan *scan = argument;
	Datum *values = memcpy(scan->values, row->tts_values, scan->first_link * sizeof(Datum));
	const bool *nulls = row->tts_isnull;
	const int32 *nodes;
	int count =
		hierarchy_linked_nodes(scan->hierarchy, scan->measure, row->tts_values + scan->first_link,
							   nulls + scan->first_link, &nodes);

	if (scan->judge(scan, nodes, count, values, nulls))
		tuplestore_putvalues(scan->kept, scan->columns, values, row->tts_isnull);
}

/* `row` is the SQL for the column "fact". */
static void
judge_facts(FactScan *scan, const char *row)
{
	QueryInputs inputs = {0};
	const char *sql = facts_query(scan, row, &inputs);

	scan->columns =
		ExecTypeFromTL(list_truncate(query_analyze(sql, &inputs)->targetList, scan->first_link));
	scan->values = palloc(scan->first_link * sizeof(Datum));
	scan->kept = tuplestore_begin_heap(false, false, job_work_mem());
	query_read(sql, &inputs, "reading facts", judge_row, scan);
}

/* One row for each fact. A row that is linked to nothing may lack an id, and then stands alone. */
static const char *
distinct_facts(const Measure *measure)
{
	List *ids = NIL;

	for (int i = 0; i < list_length(measure->fact_id); i++)
		ids = lappend(ids, psprintf("id_%d", i));
	if (ids == NIL)
		return "kept";
	return psprintf(
		"((SELECT DISTINCT ON (%1$s) * FROM kept WHERE ROW(%1$s) IS NOT NULL ORDER BY %1$s, verdict) "
		"UNION ALL SELECT * FROM kept WHERE NOT ROW(%1$s) IS NOT NULL) kept",
		join_strings(ids, ", "));
}

static void
keep_result_row(TupleTableSlot *row, void *argument)
{
	tuplestore_puttupleslot(argument, row);
}

/* The caller may stop before the last row, and the store may hold a file open. */
static void
release_result(Datum result)
{
	tuplestore_end((Tuplestorestate *) DatumGetPointer(result));
}

/* Runs the query over the kept facts, still as the owner: a type may have a cast to JSON. */
static FactScan *
finish_scan(FactScan *scan, const char *sql, TupleDesc columns)
{
	QueryInputs inputs = {0};

	query_add_rows(&inputs, "kept", scan->columns, scan->kept);
	scan->result = tuplestore_begin_heap(false, false, job_work_mem());
	scan->result_row = MakeSingleTupleTableSlot(CreateTupleDescCopy(columns), &TTSOpsMinimalTuple);
	query_read(sql, &inputs, NULL, keep_result_row, scan->result);
	tuplestore_end(scan->kept);
	RegisterExprContextCallback(scan->call_context, release_result, PointerGetDatum(scan->result));
	owner_leave(scan->caller);
	return scan;
}

static bool
next_result_row(void *state, Datum *values, bool *nulls)
{
	FactScan *scan = state;
	TupleTableSlot *row = scan->result_row;

	/* The slot frees a row that was read from disk, so the row must outlast the current context. */
	MemoryContext caller = MemoryContextSwitchTo(row->tts_mcxt);
	bool found = tuplestore_gettupleslot(scan->result, true, false, row);

	MemoryContextSwitchTo(caller);
	if (!found)
	{
		UnregisterExprContextCallback(scan->call_context, release_result,
									  PointerGetDatum(scan->result));
		tuplestore_end(scan->result);
		return false;
	}
	slot_getallattrs(row);
	memcpy(values, row->tts_values, row->tts_nvalid * sizeof(Datum));
	memcpy(nulls, row->tts_isnull, row->tts_nvalid * sizeof(bool));
	return true;
}

static bool
has_link(const Measure *measure, const bool *nulls)
{
	ListCell *cell;

	foreach (cell, measure->links)
	{
		int parts = list_length(lfirst(cell));

		if (memchr(nulls, 1, parts) == NULL)
			return true;
		nulls += parts;
	}
	return false;
}

static bool
judge_bucket(const FactScan *scan, const int32 *nodes, int count, Datum *values, const bool *nulls)
{
	static const Bucket by_status[] = {
		[NODE_OK] = BUCKET_PLACED, [NODE_ORPHAN] = BUCKET_ORPHAN, [NODE_CYCLE] = BUCKET_CYCLE};
	Bucket bucket =
		has_link(scan->measure, nulls + scan->first_link) ? BUCKET_UNKNOWN_RECORD : BUCKET_NO_LINK;

	for (int i = 0; i < count; i++)
		bucket = Min(bucket, by_status[scan->hierarchy->forest->flags[nodes[i]].status]);
	values[FACT_VERDICT] = Int32GetDatum(bucket);
	return true;
}

static void *
begin_reconcile(FunctionCallInfo fcinfo, TupleDesc columns)
{
	static const char *const aggregates[] = {[AGGREGATE_SUM] = "pg_catalog.sum(value)",
											 [AGGREGATE_COUNT] = "pg_catalog.count(value)",
											 [AGGREGATE_MIN] = "pg_catalog.min(value)",
											 [AGGREGATE_MAX] = "pg_catalog.max(value)",
											 [AGGREGATE_AVG] = "pg_catalog.avg(value)",
											 [AGGREGATE_COUNT_DISTINCT] =
												 "pg_catalog.count(DISTINCT value)"};
	FactScan *scan = begin_scan(fcinfo, selection_read(fcinfo, -1, 2), judge_bucket);
	Aggregate aggregate = scan->measure->aggregate;
	bool empty_is_zero = aggregate == AGGREGATE_SUM || aggregate == AGGREGATE_COUNT ||
						 aggregate == AGGREGATE_COUNT_DISTINCT;

	judge_facts(scan, "NULL::boolean");
	return finish_scan(
		scan,
		psprintf(
			"SELECT b.name, COALESCE(f.facts, 0), COALESCE(f.value::numeric, %s) "
			"FROM (VALUES (1, %d, 'placed'), (2, %d, 'no link'), (3, %d, 'unknown record'), "
			"(4, %d, 'orphan'), (5, %d, 'cycle')) b (position, verdict, name) "
			"LEFT JOIN (SELECT verdict, pg_catalog.count(*), %s FROM %s GROUP BY 1) f (verdict, facts, value) "
			"ON f.verdict OPERATOR(pg_catalog.=) b.verdict ORDER BY b.position",
			empty_is_zero ? "0" : "NULL", BUCKET_PLACED, BUCKET_NO_LINK, BUCKET_UNKNOWN_RECORD,
			BUCKET_ORPHAN, BUCKET_CYCLE, aggregates[aggregate], distinct_facts(scan->measure)),
		columns);
}

SQL_FUNCTION(hierroll_reconcile);
Datum
hierroll_reconcile(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_reconcile, next_result_row);
}

static int
compare_ranks(const void *a, const void *b, void *ranks)
{
	CHECK_FOR_INTERRUPTS();
	return ((int32 *) ranks)[*(const int32 *) a] - ((int32 *) ranks)[*(const int32 *) b];
}

/* The sum, over the node's routes to the top, of the product of the weights on each. */
static Numeric
weighted_factor(const FactScan *scan, int32 node)
{
	const int32 *parents;
	int count = forest_parents(scan->hierarchy->forest, node, &parents);
	Numeric factor = int64_to_numeric(0);

	for (int i = 0; i < count; i++)
		if (scan->factors[parents[i]] != NULL)
			factor = numeric_add_opt_error(
				factor,
				numeric_mul_opt_error(
					scan->factors[parents[i]],
					DatumGetNumeric(hierarchy_weight(scan->hierarchy, scan->measure, node, i)),
					NULL),
				NULL);
	job_check_memory(CurrentMemoryContext, 0);
	return factor;
}

static void
find_factors(FactScan *scan)
{
	const Forest *forest = scan->hierarchy->forest;
	Walk *branch = walk_create_downward(forest);
	int32 count = walk_from(branch, scan->top);
	Numeric one = int64_to_numeric(1);

	/* A node needs the factors of all its parents. */
	if (scan->measure->weight != NULL && forest->rank != NULL)
		qsort_arg(branch->nodes, count, sizeof(int32), compare_ranks, forest->rank);
	scan->factors = new_zeroed_array(Numeric, forest->count);
	for (int32 i = 0; i < count; i++)
	{
		int32 node = branch->nodes[i];

		CHECK_FOR_INTERRUPTS();
		scan->factors[node] =
			scan->measure->weight != NULL && node != scan->top ? weighted_factor(scan, node) : one;
	}
}

static bool
judge_contribution(const FactScan *scan, const int32 *nodes, int count, Datum *values,
				   const bool *nulls)
{
	int32 nearest = NO_NODE;

	for (int i = 0; i < count && nearest != scan->top; i++)
		if (scan->factors[nodes[i]] != NULL)
			nearest = nodes[i];
	if (nearest == NO_NODE)
		return false;
	values[FACT_VERDICT] =
		Int32GetDatum(nearest == scan->top ? CONTRIBUTION_NODE : CONTRIBUTION_CHILD);
	values[FACT_FACTOR] = NumericGetDatum(scan->factors[nearest]);
	return true;
}

static void *
begin_drill(FunctionCallInfo fcinfo, TupleDesc columns)
{
	FactScan *scan;
	const char *value = "value OPERATOR(pg_catalog.*) factor";

	required_argument(fcinfo, 2, "node_id");
	scan = begin_scan(fcinfo, selection_read(fcinfo, 2, 3), judge_contribution);
	scan->top = hierarchy_find(scan->hierarchy, scan->selection->node_id);
	if (scan->top == NO_NODE)
		selection_no_such_node(scan->selection);
	find_factors(scan);

	/* COALESCE keeps the row whole, even if one of its columns is called "fact". */
	judge_facts(scan, "COALESCE(fact.*)");

	/* The first fact with each value counts 1, so that here too the values add up to the total. */
	if (scan->measure->aggregate == AGGREGATE_COUNT_DISTINCT)
		value =
			"CASE WHEN value IS DISTINCT FROM NULL THEN (pg_catalog.row_number() "
			"OVER (PARTITION BY value ORDER BY verdict) OPERATOR(pg_catalog.=) 1)::integer::numeric END";
	return finish_scan(
		scan,
		psprintf("SELECT CASE WHEN verdict OPERATOR(pg_catalog.=) %d THEN 'node' ELSE 'child' END, "
				 "%s, pg_catalog.to_jsonb(fact) FROM %s ORDER BY verdict, 2 DESC NULLS LAST",
				 CONTRIBUTION_NODE, value, distinct_facts(scan->measure)),
		columns);
}

SQL_FUNCTION(hierroll_drill);
Datum
hierroll_drill(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_drill, next_result_row);
}
