/* Keeps the facts that a report wants, each with its class, and runs the report's query on them. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type_d.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "argument/fact_value.h"
#include "pg/citus.h"
#include "pg/quote.h"
#include "pg/rowstore.h"
#include "pg/snapshot.h"
#include "pg/strings.h"
#include "rollup/fact_reader.h"
#include "rollup/rollup.h"
#include "stored/check.h"
#include "stored/report/classify.h"
#include "stored/sources.h"

#define KEPT_NAME "hierroll_kept"

/* These columns are kept. A fact's value follows them if it has one, and then its identity. */
enum
{
	KEPT_CLASS,
	KEPT_FACTOR,
	KEPT_ROW,
	KEPT_FIRST_SCANNED
};

struct Classification
{
	const Selection *selection;
	const Measure *measure;
	const Hierarchy *hierarchy;
	const LoadedBranch *branch;
	SavedRole caller;

	Classifier classifier;
	const void *classifier_argument;
	List *identity; /* of SqlExpr: with a fact_id, its parts and then the groups */
	List *scanned;	/* the value and the identity */
	TupleDesc fact_columns;
	Datum one;
	Datum *values;
	bool *nulls;
	MemoryContext row_context;
	RowStore *kept;
	RowStore *receiver; /* where listed rows go now */

	ExprContext *call_context;
	RowStore *result;
};

SavedRole
enter_sources(const Selection *selection)
{
	StoredHierarchy *stored = selection->stored;
	SavedRole caller = stored_hierarchy_enter(stored);

	stored_hierarchy_check(stored);
	stored_measure_check(stored, selection->measure);
	measure_table_find(stored, selection->measure); /* so the selection has the right types */
	check_snapshot_covers(sources_lock(stored));
	selection_narrow_timing(selection);
	return caller;
}

/* Facts that contradict each other have no answer here either, and a rollup finds them. */
static void
check_facts_agree(const Hierarchy *hierarchy, Measure *measure)
{
	if (measure->fact_id != NIL || measure->weight != NULL)
		rollup_measures(hierarchy, list_make1(measure));
}

/* Reads the selected node's branch, or else all nodes. Returns the measure that goes with them. */
static Measure *
read_nodes(Classification *scan)
{
	const Selection *selection = scan->selection;
	const Shape *shape = selection->stored->shape;
	List *measures = list_make1(selection->measure->measure);
	TypedId top;

	if (selection->node_text == NULL)
	{
		scan->hierarchy = hierarchy_read(shape, measures, NIL);
		return linitial(measures);
	}

	/* The text is made anew, since it was given under the caller's settings. */
	top = read_typed_id(
		shape, "node_id",
		text_to_cstring(cast_to_text(text_cast_create(selection->id_type), selection->node_id)));
	scan->branch = branch_read(shape, &top, measures);
	if (scan->branch->top == NO_NODE)
		selection_no_such_node(selection);
	scan->hierarchy = scan->branch->hierarchy;
	return linitial(scan->branch->measures);
}

/* A fact counts once in each group and snapshot. Where rows accumulate, periods do not part it. */
static List *
fact_identity_parts(const Measure *measure)
{
	const Timing *timing = measure->timing;

	if (measure->fact_id == NIL)
		return NIL;
	if (timing != NULL && accumulates(&timing->rules))
		return list_concat_copy(measure->fact_id, measure->group_by);
	return list_concat(list_concat_copy(measure->fact_id, measure->groups),
					   timing ? timing->latest_per : NIL);
}

Classification *
classification_begin(FunctionCallInfo fcinfo, const Selection *selection)
{
	Classification *scan = palloc0(sizeof(Classification));
	Measure *measure;

	scan->caller = enter_sources(selection);
	scan->call_context = ((ReturnSetInfo *) fcinfo->resultinfo)->econtext;
	scan->selection = selection;
	measure = read_nodes(scan);
	scan->measure = measure;
	scan->identity = fact_identity_parts(measure);
	check_facts_agree(scan->hierarchy, measure);
	return scan;
}

const LoadedBranch *
classification_branch(const Classification *scan)
{
	return scan->branch;
}

static const char *
value_sql(const Measure *measure)
{
	if (measure->value == NULL)
		return "1";
	if (measure->aggregate == AGGREGATE_COUNT)
		return "CASE WHEN value IS DISTINCT FROM NULL THEN 1 END";
	if (measure->aggregate == AGGREGATE_COUNT_DISTINCT)
		return "value";
	return value_as_numeric_sql(measure->value, "value");
}

/* The columns of the facts that may be selected, as SqlExpr. */
static List *
readable_columns(const Scope *facts)
{
	bool reads_all = pg_class_aclcheck(facts->relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, facts->column_names)
	{
		AttrNumber number = get_attnum(facts->relid, lfirst(cell));
		SqlExpr *column;

		if (!reads_all &&
			pg_attribute_aclcheck(facts->relid, number, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
			continue;
		column = palloc0(sizeof(SqlExpr));
		column->name = lfirst(cell);
		column->sql = quote_qualified_identifier(facts->alias, column->name);
		get_atttypetypmodcoll(facts->relid, number, &column->type, &column->typmod,
							  &column->collation);
		columns = lappend(columns, column);
	}
	return columns;
}

const char *
contributed_value(const Measure *measure, const char *distinct_within)
{
	if (measure->aggregate != AGGREGATE_COUNT_DISTINCT)
		return "value OPERATOR(pg_catalog.*) factor";
	return psprintf(
		"CASE WHEN value IS DISTINCT FROM NULL THEN (pg_catalog.row_number() "
		"OVER (PARTITION BY %s ORDER BY kept.fact_class) OPERATOR(pg_catalog.=) 1)::integer::numeric END",
		distinct_within);
}

static void
describe_column(TupleDesc columns, int position, const char *name, const SqlExpr *expr)
{
	TupleDescInitEntry(columns, position + 1, name, expr->type, expr->typmod, 0);
	TupleDescInitEntryCollation(columns, position + 1, expr->collation);
}

static TupleDesc
describe_fact(const List *readable)
{
	TupleDesc columns = CreateTemplateTupleDesc(list_length(readable));
	ListCell *cell;

	foreach (cell, readable)
		describe_column(columns, foreach_current_index(cell), ((SqlExpr *) lfirst(cell))->name,
						lfirst(cell));
	return BlessTupleDesc(columns);
}

static TupleDesc
describe_kept(const Classification *scan)
{
	TupleDesc columns = CreateTemplateTupleDesc(KEPT_FIRST_SCANNED + list_length(scan->scanned));
	int first_id = list_length(scan->scanned) - list_length(scan->identity);

	TupleDescInitEntry(columns, KEPT_CLASS + 1, "fact_class", INT4OID, -1, 0);
	TupleDescInitEntry(columns, KEPT_FACTOR + 1, "factor", NUMERICOID, -1, 0);
	TupleDescInitEntry(columns, KEPT_ROW + 1, "fact", RECORDOID, -1, 0);
	for (int i = 0; i < list_length(scan->scanned); i++)
		describe_column(columns, KEPT_FIRST_SCANNED + i,
						i < first_id ? "value" : psprintf("id_%d", i - first_id),
						list_nth(scan->scanned, i));
	return columns;
}

/* The listed columns are those that are kept as they are, and then the fact's own. */
static void
keep_fact(const ListedFact *fact, void *argument)
{
	Classification *scan = argument;
	MemoryContext caller = MemoryContextSwitchTo(scan->row_context);
	FactClass found = {fact->bucket, scan->one};
	int scanned = list_length(scan->scanned);

	if (scan->classifier != NULL)
		found = scan->classifier(fact, scan->classifier_argument);
	scan->values[KEPT_CLASS] = Int32GetDatum(found.number);
	scan->values[KEPT_FACTOR] = found.factor;
	scan->values[KEPT_ROW] = HeapTupleGetDatum(
		heap_form_tuple(scan->fact_columns, unconstify(Datum *, fact->values + scanned),
						unconstify(bool *, fact->nulls + scanned)));
	memcpy(scan->values + KEPT_FIRST_SCANNED, fact->values, scanned * sizeof(Datum));
	memcpy(scan->nulls + KEPT_FIRST_SCANNED, fact->nulls, scanned * sizeof(bool));
	rowstore_add(scan->receiver, scan->values, scan->nulls);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scan->row_context);
}

/* " AND ..." that holds for the rows whose fact_id a kept row has. Citus cannot join those. */
static char *
same_fact_condition(const Classification *scan, QueryInputs *inputs)
{
	List *columns = NIL;
	List *equalities = NIL;
	ListCell *cell;

	if (citus_is_installed())
		return "";
	rowstore_offer(scan->kept, inputs);
	foreach (cell, scan->measure->fact_id)
	{
		const SqlExpr *part = lfirst(cell);
		char *name = psprintf("hierroll_id_%d", foreach_current_index(cell));

		columns = lappend(columns, psprintf("id_%d AS %s", foreach_current_index(cell), name));
		equalities = lappend(equalities, quote_equality(part->sql, name, part->type));
	}
	return psprintf(" AND EXISTS (SELECT FROM (SELECT %s FROM " KEPT_NAME ") " KEPT_NAME
					" WHERE %s)",
					join_strings(columns, ", "), join_strings(equalities, " AND "));
}

/* A row in a bucket that is not wanted may still decide where the other rows of its fact go. */
static void
keep_deciding_rows(Classification *scan, FactRequest request)
{
	QueryInputs inputs = *request.inputs;
	TupleTableSlot *row;

	request.buckets = ~request.buckets;
	request.condition = psprintf("%s%s", request.condition, same_fact_condition(scan, &inputs));
	request.inputs = &inputs;
	scan->receiver = rowstore_create(NULL, scan->kept->columns, 1);
	list_facts(scan->hierarchy, scan->measure, &request, keep_fact, scan);
	rowstore_rewind(scan->receiver);
	while ((row = rowstore_next(scan->receiver)) != NULL)
		rowstore_add_slot(row, scan->kept);
	rowstore_end(scan->receiver);
}

static char *
id_columns(int count)
{
	List *names = NIL;

	for (int i = 0; i < count; i++)
		names = lappend(names, psprintf("id_%d", i));
	return quote_columns(names);
}

/* A row that is linked to nothing may lack an id, and then stands alone. */
static const char *
distinct_facts(const Classification *scan)
{
	const char *rows = KEPT_NAME;

	if (scan->identity != NIL)
		rows = psprintf(
			"((SELECT DISTINCT ON (%1$s) * FROM %3$s WHERE ROW(%2$s) IS NOT NULL ORDER BY %1$s, fact_class) "
			"UNION ALL SELECT * FROM %3$s WHERE NOT ROW(%2$s) IS NOT NULL) kept",
			id_columns(list_length(scan->identity)),
			id_columns(list_length(scan->measure->fact_id)), KEPT_NAME);
	return psprintf("(SELECT fact_class, factor, %s AS value, fact FROM %s) kept",
					value_sql(scan->measure), rows);
}

static FactRequest
keep_facts(Classification *scan, int buckets)
{
	const Measure *measure = scan->measure;
	List *readable = readable_columns(measure->facts);
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	FactRequest request = {.buckets = buckets,
						   .preferred_node = scan->branch ? scan->branch->top : NO_NODE,
						   .inputs = inputs};

	scan->scanned =
		list_concat(measure->value ? list_make1(scanned_value(measure)) : NIL, scan->identity);
	scan->fact_columns = describe_fact(readable);
	scan->kept = scan->receiver = rowstore_create(KEPT_NAME, describe_kept(scan), 1);
	scan->one = NumericGetDatum(int64_to_numeric(1));
	scan->values = palloc(scan->kept->columns->natts * sizeof(Datum));
	scan->nulls = palloc0(scan->kept->columns->natts * sizeof(bool));
	scan->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll fact", ALLOCSET_DEFAULT_SIZES);

	if (measure->facts->inputs != NULL)
		*inputs = *measure->facts->inputs;
	request.columns = list_concat_copy(scan->scanned, readable);
	request.condition = selection_fact_condition(scan->selection, inputs);
	list_facts(scan->hierarchy, measure, &request, keep_fact, scan);
	return request;
}

const char *
classify_linked_facts(Classification *scan, Classifier classifier, const void *argument)
{
	int buckets = 0;

	for (Bucket bucket = 0; bucket_has_nodes(bucket); bucket++)
		buckets |= BUCKET_BIT(bucket);
	scan->classifier = classifier;
	scan->classifier_argument = argument;
	keep_facts(scan, buckets);
	return distinct_facts(scan);
}

const char *
classify_lost_facts(Classification *scan)
{
	FactRequest request =
		keep_facts(scan, ~(BUCKET_BIT(BUCKET_PLACED) | BUCKET_BIT(BUCKET_ELIMINATED)));

	if (scan->identity != NIL && rowstore_count(scan->kept) > 0)
		keep_deciding_rows(scan, request);
	return distinct_facts(scan);
}

/* The caller may stop before the last row, and the store may hold a file open. */
static void
release_result(Datum result)
{
	rowstore_end((RowStore *) DatumGetPointer(result));
}

/* The query too runs as the owner: a type may have a cast to JSON. */
Classification *
classification_finish(Classification *scan, const char *sql, TupleDesc columns)
{
	QueryInputs inputs = {0};

	rowstore_offer(scan->kept, &inputs);
	scan->result = rowstore_create(NULL, CreateTupleDescCopy(columns), 1);
	query_read(sql, &inputs, NULL, rowstore_add_slot, scan->result);
	rowstore_end(scan->kept);
	rowstore_rewind(scan->result);
	RegisterExprContextCallback(scan->call_context, release_result, PointerGetDatum(scan->result));
	owner_leave(scan->caller);
	return scan;
}

bool
classification_next(void *state, Datum *values, bool *nulls)
{
	Classification *scan = state;
	const TupleTableSlot *row = rowstore_next(scan->result);

	if (row == NULL)
	{
		UnregisterExprContextCallback(scan->call_context, release_result,
									  PointerGetDatum(scan->result));
		rowstore_end(scan->result);
		return false;
	}
	memcpy(values, row->tts_values, row->tts_nvalid * sizeof(Datum));
	memcpy(nulls, row->tts_isnull, row->tts_nvalid * sizeof(bool));
	return true;
}
