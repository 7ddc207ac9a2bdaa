/* The SQL functions that flatten and roll up a hierarchy step's edges, which come as arrays. */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "forest/route.h"
#include "hierarchy/hierarchy.h"
#include "pg/call.h"
#include "rollup/rollup.h"

typedef struct Paths
{
	Hierarchy *hierarchy;
	Flatten *flatten;
	Route *route;
	bool includes_self;
} Paths;

typedef struct StepRollup
{
	Hierarchy *hierarchy;
	Rollup *rollup;
} StepRollup;

/* The usual hints name an argument and a function that do not fit a node. */
static void
name_node(void *node)
{
	if (geterrcode() == ERRCODE_CARDINALITY_VIOLATION)
		errhint(
			"Filter or aggregate the node's input so that each id has one parent and one amount.");
	else if (geterrcode() == ERRCODE_WARNING)
		errhint("Check that the node's input has every parent, and no loop.");
	errcontext("node \"%s\"", (const char *) node);
}

static void
pass_array(QueryInputs *inputs, FunctionCallInfo fcinfo, const char *name, Oid type)
{
	NullableDatum array = optional_argument(fcinfo, name);

	query_add_param(inputs, type, array.value, array.isnull);
}

static ShapeSpec
edges_spec(FunctionCallInfo fcinfo, QueryInputs *inputs)
{
	pass_array(inputs, fcinfo, "ids", TEXTARRAYOID);
	pass_array(inputs, fcinfo, "parents", TEXTARRAYOID);
	return (ShapeSpec){.nodes.query =
						   "SELECT pg_catalog.unnest($1) AS id, pg_catalog.unnest($2) AS parent",
					   .id = "id",
					   .parent = "parent",
					   .inputs = inputs};
}

static void *
begin_paths(FunctionCallInfo fcinfo, TupleDesc columns)
{
	ErrorContextCallback context = {error_context_stack, name_node, required_text(fcinfo, "node")};
	Paths *paths = palloc(sizeof(Paths));
	ShapeSpec spec = edges_spec(fcinfo, palloc0(sizeof(QueryInputs)));

	error_context_stack = &context;
	spec.several_parents = optional_bool(fcinfo, "several_parents");
	paths->includes_self = optional_bool(fcinfo, "include_self");
	paths->route = route_create(
		(RouteFormat){.id_type = TEXTOID,
					  .separator = "\\",
					  .omits_leading_separator = !optional_bool(fcinfo, "leading_separator"),
					  .never_quotes = true});
	paths->hierarchy = hierarchy_read(shape_check(&spec), NIL, NIL);
	paths->flatten = hierarchy_flatten(paths->hierarchy);
	hierarchy_warn_if_broken(paths->hierarchy);
	error_context_stack = context.previous;
	return paths;
}

static bool
next_path(void *state, Datum *values, bool *nulls)
{
	const Paths *paths = state;
	FlatRow row;
	Datum id;
	int32 levels;

	/* Orphans and loops get no row, and so NULL from the join. */
	do
		if (!flatten_next(paths->flatten, &row))
			return false;
	while (row.depth < 0);

	id = hierarchy_id(paths->hierarchy, row.node);
	route_set(paths->route, row.depth, row.node, id, DatumGetTextPP(id));
	levels = row.depth + paths->includes_self;
	values[0] = id;
	nulls[1] = row.depth == 0;
	values[1] = nulls[1] ? (Datum) 0 : hierarchy_id(paths->hierarchy, row.route[row.depth - 1]);
	values[2] = PointerGetDatum(route_path(paths->route, levels));
	values[3] = PointerGetDatum(route_id_array(paths->route, levels));
	return true;
}

SQL_FUNCTION(hierroll_node_paths);
Datum
hierroll_node_paths(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_paths, next_path);
}

static void *
begin_totals(FunctionCallInfo fcinfo, TupleDesc columns)
{
	ErrorContextCallback context = {error_context_stack, name_node, required_text(fcinfo, "node")};
	StepRollup *totals = palloc(sizeof(StepRollup));
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	ShapeSpec spec = edges_spec(fcinfo, inputs);
	MeasureSpec measure = {
		.facts.query = "SELECT pg_catalog.unnest($1) AS id, pg_catalog.unnest($3) AS amount",
		.value = "amount",
		.links = "id",
		.aggregate = required_text(fcinfo, "aggregate")};
	const Shape *shape;
	List *measures;

	pass_array(inputs, fcinfo, "amounts", NUMERICARRAYOID);
	pass_array(inputs, fcinfo, "weights", NUMERICARRAYOID);

	/* A node then has a row for each of its parents, and each row repeats its amount. */
	if (!optional_argument(fcinfo, "weights").isnull)
	{
		spec.nodes.query = psprintf("%s, pg_catalog.unnest($4) AS weight", spec.nodes.query);
		spec.several_parents = true;
		measure.weight = "weight";
		measure.fact_id = "id";
	}
	error_context_stack = &context;
	shape = shape_check(&spec);
	measures = list_make1(measure_check(shape, &measure));
	totals->hierarchy = hierarchy_read(shape, measures, NIL);
	if (optional_bool(fcinfo, "warns"))
		hierarchy_warn_if_broken(totals->hierarchy);
	totals->rollup = linitial(rollup_measures(totals->hierarchy, measures));
	error_context_stack = context.previous;
	return totals;
}

static bool
next_total(void *state, Datum *values, bool *nulls)
{
	const StepRollup *totals = state;
	RollupRow row;

	if (!rollup_next(totals->rollup, &row))
		return false;
	values[0] = hierarchy_id(totals->hierarchy, row.node);
	values[1] = row.values[ALL_FACTS];
	nulls[1] = row.nulls[ALL_FACTS];
	return true;
}

SQL_FUNCTION(hierroll_node_totals);
Datum
hierroll_node_totals(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_totals, next_total);
}
