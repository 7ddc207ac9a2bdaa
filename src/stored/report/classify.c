/* Reads a measure's facts, has a report classify each by its nodes, and runs the report's query. */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/fact_value.h"
#include "argument/local_copy.h"
#include "pg/quote.h"
#include "pg/rowstore.h"
#include "pg/snapshot.h"
#include "pg/strings.h"
#include "rollup/rollup.h"
#include "stored/check.h"
#include "stored/report/classify.h"
#include "stored/sources.h"

/* These columns are kept. A fact's identity follows them, and then, in the query, its links. */
enum
{
	FACT_CLASS,
	FACT_FACTOR,
	FACT_VALUE,
	FACT_ROW,
	FACT_FIRST_ID
};

struct Classification
{
	const Selection *selection;
	const Measure *measure;
	const Hierarchy *hierarchy;
	const LoadedBranch *branch;
	const Linker *linker;
	SavedRole caller;

	Classifier classifier;
	const void *classifier_argument;
	List *identity; /* of SqlExpr: with a fact_id, its parts and then the groups */
	Datum *values;
	RowStore *kept;

	ExprContext *call_context;
	RowStore *result;
};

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

Classification *
classification_begin(FunctionCallInfo fcinfo, const Selection *selection)
{
	StoredHierarchy *stored = selection->stored;
	Classification *scan = palloc0(sizeof(Classification));
	Measure *measure;

	scan->caller = stored_hierarchy_enter(stored);
	stored_hierarchy_check(stored);
	stored_measure_check(stored, selection->measure);
	measure_table_find(stored, selection->measure); /* so the selection has the right types */
	check_snapshot_covers(sources_lock(stored));

	scan->call_context = ((ReturnSetInfo *) fcinfo->resultinfo)->econtext;
	scan->selection = selection;
	measure = read_nodes(scan);
	scan->measure = measure;
	scan->identity = measure->fact_id ? list_concat_copy(measure->fact_id, measure->groups) : NIL;
	scan->linker = hierarchy_attachment(scan->hierarchy, measure)->linker;
	check_facts_agree(scan->hierarchy, measure);
	return scan;
}

const Hierarchy *
classification_hierarchy(const Classification *scan)
{
	return scan->hierarchy;
}

const LoadedBranch *
classification_branch(const Classification *scan)
{
	return scan->branch;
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
	return value_as_numeric_sql(measure->value, measure->value->sql);
}

/* COALESCE keeps the row from being expanded. */
const char *
readable_row(const Scope *facts)
{
	List *columns = NIL;
	ListCell *cell;

	if (pg_class_aclcheck(facts->relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return "COALESCE(fact.*)";
	foreach (cell, facts->column_names)
		if (pg_attribute_aclcheck(facts->relid, get_attnum(facts->relid, lfirst(cell)), GetUserId(),
								  ACL_SELECT) == ACLCHECK_OK)
			columns = lappend(columns, lfirst(cell));
	return psprintf("(SELECT COALESCE(part.*) FROM (SELECT %s) part)",
					quote_columns_of("fact", columns));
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

static char *
facts_select_list(const Classification *scan, const char *fact)
{
	const Measure *measure = scan->measure;
	List *items =
		list_make1(psprintf("0 AS fact_class, 1::numeric AS factor, %s AS value, %s AS fact",
							value_sql(measure), fact));
	ListCell *cell;

	foreach (cell, scan->identity)
		items = lappend(items, psprintf("%s AS id_%d", ((SqlExpr *) lfirst(cell))->sql,
										foreach_current_index(cell)));
	return join_strings(append_sql(items, measure_link_parts(measure)), ", ");
}

static char *
facts_where_clause(const Classification *scan, QueryInputs *inputs)
{
	const Measure *measure = scan->measure;

	return psprintf(
		" WHERE %s%s", measure->fact_filter ? measure->fact_filter->sql : "true",
		selection_group_condition(scan->selection, append_sql(NIL, measure->groups), inputs));
}

static void
classify_row(TupleTableSlot *slot, void *argument)
{
	Classification *scan = argument;
	int first_link = scan->kept->columns->natts;
	FactRow row = {.factor = slot->tts_values[FACT_FACTOR]};

	row.count =
		hierarchy_linked_nodes(scan->hierarchy, scan->measure, slot->tts_values + first_link,
							   slot->tts_isnull + first_link, &row.nodes);
	row.has_link = linker_row_has_link(scan->linker, 0);
	if (!scan->classifier(&row, scan->classifier_argument))
		return;
	memcpy(scan->values, slot->tts_values, first_link * sizeof(Datum));
	scan->values[FACT_CLASS] = Int32GetDatum(row.fact_class);
	scan->values[FACT_FACTOR] = row.factor;
	rowstore_add(scan->kept, scan->values, slot->tts_isnull);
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
	if (scan->identity == NIL)
		return "kept";
	return psprintf(
		"((SELECT DISTINCT ON (%1$s) * FROM kept WHERE ROW(%2$s) IS NOT NULL ORDER BY %1$s, fact_class) "
		"UNION ALL SELECT * FROM kept WHERE NOT ROW(%2$s) IS NOT NULL) kept",
		id_columns(list_length(scan->identity)), id_columns(list_length(scan->measure->fact_id)));
}

const char *
classify_facts(Classification *scan, const char *fact, Classifier classifier, const void *argument)
{
	const QueryInputs *given = scan->measure->facts->inputs;
	QueryInputs inputs = given ? *given : (QueryInputs){0};
	const char *select = facts_select_list(scan, fact);
	const char *where = facts_where_clause(scan, &inputs);
	int width = FACT_FIRST_ID + list_length(scan->identity);
	Scope facts = *scan->measure->facts;
	LocalCopy copy;
	const char *sql;

	facts.inputs = &inputs;
	copy = local_copy_begin(&facts, select, where);
	sql = psprintf("SELECT %s FROM %s%s", select, copy.scope->from, where);

	scan->classifier = classifier;
	scan->classifier_argument = argument;
	scan->values = palloc(width * sizeof(Datum));
	scan->kept = rowstore_create(
		"kept",
		ExecTypeFromTL(list_truncate(query_analyze(sql, copy.scope->inputs)->targetList, width)),
		1);
	query_read(sql, copy.scope->inputs, "reading facts", classify_row, scan);
	local_copy_end(copy);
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
