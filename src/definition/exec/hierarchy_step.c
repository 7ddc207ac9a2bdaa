/*
 * The window function that flattens and rolls up a hierarchy step's rows.
 *
 * At the first row it reads all the rows of its window into a row store, from which the engine
 * builds one forest and rolls up every total. Each row then looks up its own node, so the results
 * need no join.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/typcache.h"
#include "windowapi.h"

#include "definition/exec/id_spelling.h"
#include "forest/route.h"
#include "formula/id_form.h"
#include "hierarchy/hierarchy.h"
#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/rowstore.h"
#include "pg/strings.h"
#include "rollup/rollup.h"

/* A window function has no values in its call, so it cannot read them by name. */
typedef enum WindowArgument
{
	ARGUMENT_INPUT,
	ARGUMENT_NODE,
	ARGUMENT_AGGREGATES,
	ARGUMENT_SEVERAL_PARENTS,
	ARGUMENT_SEPARATOR,
	ARGUMENT_LEADING_SEPARATOR,
	ARGUMENT_INCLUDE_SELF
} WindowArgument;

/* The columns of the types hierroll.node_input and hierroll.node_result. */
enum
{
	INPUT_ID,
	INPUT_PARENT,
	INPUT_WEIGHT,
	INPUT_AMOUNTS,
	INPUT_COLUMNS
};

enum
{
	RESULT_PATH,
	RESULT_ANCESTORS,
	RESULT_TOTALS,
	RESULT_COLUMNS
};

typedef struct StepForest
{
	TupleDesc input;
	TupleDesc result;
	IdSpellings *spellings; /* NULL unless the rows have ids in both forms */
	Hierarchy *hierarchy;
	List *rollups;
	Route *route;  /* NULL if no path is wanted */
	Forest lowest; /* its `parent` and `depth` follow each node's lowest path */
	bool includes_self;
} StepForest;

/* The usual hints name an argument and a function that do not fit a node. */
static void
name_node(void *node)
{
	if (geterrcode() == ERRCODE_CARDINALITY_VIOLATION)
		errhint(
			"Filter or aggregate the node's input so that each id has one parent and one amount.");
	else if (geterrcode() == ERRCODE_WARNING)
		errhint("Check that the node's input has every parent, and no loop.");
	if (node != NULL)
		errcontext("node \"%s\"", (const char *) node);
}

/* NULL gives 0, which is false and is no pointer. */
static Datum
current_argument(WindowObject window, WindowArgument argument)
{
	bool isnull;
	Datum value = WinGetFuncArgCurrent(window, argument, &isnull);

	return isnull ? (Datum) 0 : value;
}

static char *
current_text(WindowObject window, WindowArgument argument)
{
	Datum value = current_argument(window, argument);

	return value != (Datum) 0 ? TextDatumGetCString(value) : NULL;
}

/* Returns false for a row without an id, which is no node. */
static bool
split_input(const StepForest *step, Datum input, Datum *values, bool *nulls)
{
	HeapTupleData tuple = {0};

	if (input == (Datum) 0)
		return false;
	tuple.t_data = DatumGetHeapTupleHeader(input);
	tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
	heap_deform_tuple(&tuple, step->input, values, nulls);

	/* The engine knows the short form, which is all zeros, as the mark of a root. */
	if (!nulls[INPUT_PARENT] && is_long_empty_id(DatumGetTextPP(values[INPUT_PARENT])))
		values[INPUT_PARENT] = CStringGetTextDatum(EMPTY_ID);
	for (int i = INPUT_ID; i <= INPUT_PARENT; i++)
		if (step->spellings != NULL && !nulls[i])
			values[i] = PointerGetDatum(id_spelling_of(step->spellings, DatumGetTextPP(values[i])));
	return !nulls[INPUT_ID];
}

typedef void (*InputVisitor)(Datum *values, bool *nulls, void *argument);

static void
visit_inputs(const StepForest *step, WindowObject window, InputVisitor visit, void *argument)
{
	int64 count = WinGetPartitionRowCount(window);
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(row_context);

	if (count > PG_INT32_MAX)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a hierarchy node has more than %d rows", PG_INT32_MAX),
				errhint("Aggregate its input by id and parent first."));
	for (int row = 0; row < count; row++)
	{
		Datum values[INPUT_COLUMNS];
		bool nulls[INPUT_COLUMNS];
		bool isnull;
		Datum input = WinGetFuncArgInPartition(window, ARGUMENT_INPUT, row, WINDOW_SEEK_HEAD, false,
											   &isnull, NULL);

		CHECK_FOR_INTERRUPTS();
		job_check_memory_often(row);
		if (!isnull && split_input(step, input, values, nulls))
			visit(values, nulls, argument);
		MemoryContextReset(row_context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(row_context);
}

typedef struct StoredInputs
{
	RowStore *rows;
	IdForms forms;
} StoredInputs;

static void
store_input(Datum *values, bool *nulls, void *argument)
{
	StoredInputs *stored = argument;

	id_forms_note(&stored->forms, DatumGetTextPP(values[INPUT_ID]));
	if (!nulls[INPUT_PARENT])
		id_forms_note(&stored->forms, DatumGetTextPP(values[INPUT_PARENT]));
	rowstore_add(stored->rows, values, nulls);
}

static void
add_spelling(Datum *values, bool *nulls, void *spellings)
{
	id_spellings_add(spellings, DatumGetTextPP(values[INPUT_ID]));
}

/* Few inputs have ids in both forms. Those are stored again, with one spelling for each node. */
static RowStore *
store_inputs(StepForest *step, WindowObject window)
{
	StoredInputs stored = {rowstore_create("node_inputs", step->input, 1)};
	IdSpellings *spellings;

	visit_inputs(step, window, store_input, &stored);
	if (step->spellings != NULL || !stored.forms.has_short || !stored.forms.has_long)
		return stored.rows;
	rowstore_end(stored.rows);
	spellings = id_spellings_create();
	visit_inputs(step, window, add_spelling, spellings);
	step->spellings = spellings;
	return store_inputs(step, window);
}

static List *
check_measures(const Shape *shape, List *aggregates)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, aggregates)
	{
		MeasureSpec measure = {.facts = shape->spec.nodes,
							   .value = psprintf("amounts[%d]", foreach_current_index(cell) + 1),
							   .links = "id",
							   .aggregate = lfirst(cell)};

		/* A node then has a row for each of its parents, and each row repeats its amount. */
		if (shape->spec.several_parents)
		{
			measure.weight = "weight";
			measure.fact_id = "id";
		}
		measures = lappend(measures, measure_check(shape, &measure));
	}
	return measures;
}

/* Two parents' paths differ in their first segments, so just those are needed to order them. */
static char *
path_start(const StepForest *step, int32 node)
{
	return psprintf("%s%s", TextDatumGetCString(hierarchy_id(step->hierarchy, node)),
					step->lowest.depth[node] > 0 ? step->route->format.separator : "");
}

static void
choose_lowest_paths(StepForest *step)
{
	const Forest *forest = step->hierarchy->forest;
	Forest *lowest = &step->lowest;
	const int32 *order;

	*lowest = *forest;
	if (forest->parents == NULL)
		return;
	order = forest_by_rank(forest);
	lowest->parent = new_array(int32, forest->count);
	lowest->depth = new_array(int32, forest->count);
	for (int32 i = 0; i < forest->count; i++)
	{
		const int32 *parents = NULL;
		int count =
			forest_is_root(forest, order[i]) ? 0 : forest_parents(forest, order[i], &parents);
		int32 best = NO_NODE;

		CHECK_FOR_INTERRUPTS();
		job_check_memory_often(i);
		for (int nth = 0; nth < count; nth++)
			if (forest->flags[parents[nth]].status == NODE_OK &&
				(best == NO_NODE ||
				 strcmp(path_start(step, parents[nth]), path_start(step, best)) < 0))
				best = parents[nth];
		lowest->parent[order[i]] = best;
		lowest->depth[order[i]] = best == NO_NODE ? 0 : lowest->depth[best] + 1;
	}
}

static void
prepare_paths(StepForest *step, WindowObject window)
{
	RouteFormat format = {.id_type = TEXTOID,
						  .separator = current_text(window, ARGUMENT_SEPARATOR),
						  .omits_leading_separator =
							  !DatumGetBool(current_argument(window, ARGUMENT_LEADING_SEPARATOR)),
						  .never_quotes = true};

	if (format.separator == NULL)
		return;
	hierarchy_check_depth(step->hierarchy);
	step->includes_self = DatumGetBool(current_argument(window, ARGUMENT_INCLUDE_SELF));
	step->route = route_create(format);
	choose_lowest_paths(step);
}

static StepForest *
build_forest(FunctionCallInfo fcinfo)
{
	WindowObject window = PG_WINDOW_OBJECT();
	ErrorContextCallback context = {error_context_stack, name_node,
									current_text(window, ARGUMENT_NODE)};
	Datum aggregates = current_argument(window, ARGUMENT_AGGREGATES);
	List *names = aggregates != (Datum) 0 ? strings_from_array(aggregates) : NIL;
	StepForest *step = palloc0(sizeof(StepForest));
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	ShapeSpec spec = {.nodes.query = "SELECT * FROM node_inputs",
					  .id = "id",
					  .parent = "parent",
					  .several_parents =
						  DatumGetBool(current_argument(window, ARGUMENT_SEVERAL_PARENTS)),
					  .inputs = inputs};
	const Shape *shape;
	RowStore *rows;
	List *measures;

	step->input =
		lookup_rowtype_tupdesc_copy(get_fn_expr_argtype(fcinfo->flinfo, ARGUMENT_INPUT), -1);
	step->result = lookup_rowtype_tupdesc_copy(get_fn_expr_rettype(fcinfo->flinfo), -1);
	rows = store_inputs(step, window);
	rowstore_offer(rows, inputs);

	error_context_stack = &context;
	shape = shape_check(&spec);
	measures = check_measures(shape, names);
	step->hierarchy = hierarchy_read(shape, measures, NIL);
	prepare_paths(step, window);
	hierarchy_warn_if_broken(step->hierarchy);
	if (measures != NIL)
		step->rollups = rollup_measures(step->hierarchy, measures);
	error_context_stack = context.previous;
	rowstore_end(rows);
	return step;
}

static Datum
node_totals(const StepForest *step, int32 node)
{
	int count = list_length(step->rollups);
	Datum *totals = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));

	for (int i = 0; i < count; i++)
	{
		RollupRow row;

		rollup_row_of(list_nth(step->rollups, i), node, &row);
		totals[i] = row.values[ALL_FACTS];
		nulls[i] = row.nulls[ALL_FACTS];
	}
	return PointerGetDatum(construct_md_array(totals, nulls, 1, &count, &(int){1}, NUMERICOID, -1,
											  false, TYPALIGN_INT));
}

/* Returns NO_NODE for a root, and MISSING_NODE if no root lies above the row's own parent. */
static int32
rooted_parent(const StepForest *step, int32 node, const Datum *values, const bool *nulls)
{
	const Forest *forest = step->hierarchy->forest;
	int32 parent = forest->parent[node];

	/* With several parents, one row may make a node a root and another give it a parent. */
	if (step->hierarchy->shape->spec.several_parents)
		parent =
			nulls[INPUT_PARENT] ? NO_NODE : hierarchy_find(step->hierarchy, values[INPUT_PARENT]);
	if (parent != NO_NODE && parent != node && forest->flags[node].status == NODE_OK &&
		forest->flags[parent].status == NODE_OK)
		return parent;
	return forest_is_root(forest, node) ? NO_NODE : MISSING_NODE;
}

/* Returns the number of levels that the row's path has. */
static int32
move_route(const StepForest *step, int32 parent, Datum own_id)
{
	Route *route = step->route;
	int32 levels = 0;

	if (parent != NO_NODE)
	{
		levels = step->lowest.depth[parent] + 1;
		for (int32 level = route_move_to(route, &step->lowest, parent); level < levels; level++)
		{
			Datum id = hierarchy_id(step->hierarchy, route->nodes[level]);

			route_set(route, level, route->nodes[level], id, DatumGetTextPP(id));
		}
	}

	/* This need not be the node's lowest path, so no later row may take it for that. */
	if (step->includes_self)
		route_set(route, levels++, NO_NODE, own_id, DatumGetTextPP(own_id));
	return levels;
}

SQL_FUNCTION(hierroll_node_results);
Datum
hierroll_node_results(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	StepForest **kept = WinGetPartitionLocalMemory(window, sizeof(StepForest *));
	Datum input[INPUT_COLUMNS], result[RESULT_COLUMNS] = {0};
	bool input_nulls[INPUT_COLUMNS], nulls[RESULT_COLUMNS] = {true, true, true};
	int32 node, parent;

	if (*kept == NULL)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(job_context_create(GetMemoryChunkContext(kept)));

		*kept = build_forest(fcinfo);
		MemoryContextSwitchTo(caller);
	}
	if (!split_input(*kept, current_argument(window, ARGUMENT_INPUT), input, input_nulls) ||
		(node = hierarchy_find((*kept)->hierarchy, input[INPUT_ID])) == NO_NODE)
		PG_RETURN_NULL();

	if ((*kept)->rollups != NIL)
	{
		result[RESULT_TOTALS] = node_totals(*kept, node);
		nulls[RESULT_TOTALS] = false;
	}
	if ((*kept)->route != NULL &&
		(parent = rooted_parent(*kept, node, input, input_nulls)) != MISSING_NODE)
	{
		int32 levels = move_route(*kept, parent, hierarchy_id((*kept)->hierarchy, node));

		result[RESULT_PATH] = PointerGetDatum(route_path((*kept)->route, levels));
		result[RESULT_ANCESTORS] = PointerGetDatum(route_id_array((*kept)->route, levels));
		nulls[RESULT_PATH] = nulls[RESULT_ANCESTORS] = false;
	}
	return HeapTupleGetDatum(heap_form_tuple((*kept)->result, result, nulls));
}
