/* Makes each node's weights for the node table, and writes the SQL that reads them. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "fold/amount_math.h"
#include "pg/deferred.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "registry/give_way.h"
#include "stored/node_weights.h"

typedef struct WeightedMeasure
{
	const char *type;
	const Datum *by_edge; /* NULL if its entries stay as they are stored */
	Numeric *to_top;	  /* by level of the last route; NULL where no numeric holds it */
} WeightedMeasure;

struct NodeWeights
{
	const Hierarchy *hierarchy;
	int position;
	List *measures;
	Jsonb **stored; /* by node, if some entries are to stay */
	Numeric one;
	MemoryContext context;

	/* Rows mostly come in preorder, so most of the last route's products still hold. */
	int32 *route;
	int32 route_depth;

	int32 *edge_to; /* by node: the edge to it from the one that is being filled in */
};

List *
weighted_measures(const StoredHierarchy *stored)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, stored->measures)
	{
		Measure *measure = ((StoredMeasure *) lfirst(cell))->measure;

		if (measure != NULL && measure->weight != NULL)
			measures = lappend(measures, measure);
	}
	return measures;
}

static void
add_measure(NodeWeights *weights, const StoredMeasure *measure)
{
	const Forest *forest = weights->hierarchy->forest;
	WeightedMeasure *weighted = palloc(sizeof(WeightedMeasure));
	ListCell *cell;

	*weighted = (WeightedMeasure){measure->type, NULL,
								  new_zeroed_array(Numeric, (Size) forest->max_depth + 1)};
	weighted->to_top[0] = weights->one;
	foreach (cell, weights->hierarchy->attachments)
		if (((Attachment *) lfirst(cell))->measure == measure->measure)
			weighted->by_edge = ((Attachment *) lfirst(cell))->weights;
	if (weighted->by_edge == NULL && weights->stored == NULL)
		weights->stored = new_zeroed_array(Jsonb *, forest->count);
	weights->measures = lappend(weights->measures, weighted);
}

NodeWeights *
node_weights_begin(const StoredHierarchy *stored, const Hierarchy *hierarchy,
				   const StoredTable *table)
{
	const Forest *forest = hierarchy->forest;
	int position = position_standing_for(table->columns, WEIGHTS_COLUMN);
	NodeWeights *weights;
	ListCell *cell;

	if (position < 0)
		return NULL;
	weights = palloc(sizeof(NodeWeights));
	*weights = (NodeWeights){.hierarchy = hierarchy,
							 .position = position,
							 .one = int64_to_numeric(1),
							 .context = CurrentMemoryContext,
							 .route = new_array(int32, (Size) forest->max_depth + 1),
							 .edge_to = forest->parents ? new_array(int32, forest->count) : NULL};
	foreach (cell, stored->measures)
		if (((StoredMeasure *) lfirst(cell))->spec.weight != NULL)
			add_measure(weights, lfirst(cell));
	return weights;
}

void
node_weights_take(NodeWeights *weights, int32 node, TableRow stored)
{
	MemoryContext caller;

	if (weights->stored == NULL || stored.nulls[weights->position])
		return;
	caller = MemoryContextSwitchTo(weights->context);
	weights->stored[node] = DatumGetJsonbPCopy(stored.values[weights->position]);
	job_check_memory_often(node);
	MemoryContextSwitchTo(caller);
}

/* Equal weights must give equal bytes, and 1.00 must not add decimals at each level. */
static Numeric
trimmed(Datum number)
{
	return DatumGetNumeric(DirectFunctionCall1(numeric_trim_scale, number));
}

/* The totals may well be exact where this is not, so it is no error. */
static Numeric
lasting_product(const NodeWeights *weights, Numeric above, Numeric weight)
{
	bool overflows = false;
	Numeric product;
	MemoryContext caller;

	if (above == NULL ||
		numeric_shown_scale(above) + numeric_shown_scale(weight) > MAX_NUMERIC_SCALE)
		return NULL;
	product = numeric_mul_opt_error(above, weight, &overflows);
	if (overflows)
		return NULL;
	caller = MemoryContextSwitchTo(weights->context);
	product = trimmed(NumericGetDatum(product));
	MemoryContextSwitchTo(caller);
	return product;
}

static void
multiply_at_level(const NodeWeights *weights, WeightedMeasure *measure, int32 level)
{
	int32 edge = weights->hierarchy->forest->edge[weights->route[level]];

	if (measure->by_edge == NULL)
		return;
	if (measure->to_top[level] != NULL)
		pfree(measure->to_top[level]);
	measure->to_top[level] = lasting_product(weights, measure->to_top[level - 1],
											 DatumGetNumeric(measure->by_edge[edge]));
}

/* A node has one route, so all levels above one that is the same are too. */
static void
follow_route(NodeWeights *weights, const int32 *route, int32 depth)
{
	int32 level = Min(depth, weights->route_depth);
	ListCell *cell;

	while (level > 0 && weights->route[level] != route[level])
		level--;
	while (level++ < depth)
	{
		CHECK_FOR_INTERRUPTS();
		weights->route[level] = route[level];
		foreach (cell, weights->measures)
			multiply_at_level(weights, lfirst(cell), level);
	}
	weights->route_depth = depth;
}

static void
push_key(JsonbParseState **json, const char *key)
{
	pushJsonbValue(
		json, WJB_KEY,
		&(JsonbValue){.type = jbvString, .val.string = {strlen(key), unconstify(char *, key)}});
}

static void
push_number(JsonbParseState **json, JsonbIteratorToken place, Numeric number)
{
	pushJsonbValue(json, place, &(JsonbValue){.type = jbvNumeric, .val.numeric = number});
}

/* The parents are the nearest of the ancestors. */
static void
push_all_parents(const NodeWeights *weights, JsonbParseState **json, const Datum *by_edge,
				 int32 node, const Datum *ancestors)
{
	const Forest *forest = weights->hierarchy->forest;
	const int32 *parents;
	int count = forest_parents(forest, node, &parents);

	if (count == (forest->parent[node] != NO_NODE))
		return;
	for (int nth = 0; nth < count; nth++)
		weights->edge_to[parents[nth]] = forest_parent_edge(forest, node, nth);
	push_key(json, WEIGHTS_TO_PARENTS);
	pushJsonbValue(json, WJB_BEGIN_ARRAY, NULL);
	for (int i = 0; i < count; i++)
		push_number(
			json, WJB_ELEM,
			trimmed(by_edge[weights->edge_to[hierarchy_find(weights->hierarchy, ancestors[i])]]));
	pushJsonbValue(json, WJB_END_ARRAY, NULL);
}

static void
push_entry(const NodeWeights *weights, JsonbParseState **json, const WeightedMeasure *measure,
		   int32 node, const Datum *ancestors)
{
	const Forest *forest = weights->hierarchy->forest;
	Numeric to_top = measure->to_top[forest->depth[node]];
	int32 edge = forest->edge[node];

	push_key(json, measure->type);
	pushJsonbValue(json, WJB_BEGIN_OBJECT, NULL);
	if (forest->flags[node].status == NODE_OK && to_top != NULL)
	{
		push_key(json, WEIGHT_TO_ROOT);
		push_number(json, WJB_VALUE, to_top);
	}
	if (edge < 0 || measure->by_edge[edge] != 0)
	{
		push_key(json, WEIGHT_TO_PARENT);
		push_number(json, WJB_VALUE, edge < 0 ? weights->one : trimmed(measure->by_edge[edge]));
	}
	push_all_parents(weights, json, measure->by_edge, node, ancestors);
	pushJsonbValue(json, WJB_END_OBJECT, NULL);
}

static void
push_stored_entry(JsonbParseState **json, Jsonb *stored, const char *type)
{
	JsonbValue *entry = stored && JB_ROOT_IS_OBJECT(stored)
							? getKeyJsonValueFromContainer(&stored->root, type, strlen(type), NULL)
							: NULL;

	if (entry == NULL)
		return;
	push_key(json, type);
	pushJsonbValue(json, WJB_VALUE, entry);
}

void
node_weights_fill(NodeWeights *weights, int32 node, const int32 *route, const Datum *ancestors,
				  TableRow row)
{
	JsonbParseState *json = NULL;
	JsonbValue *entries;
	ListCell *cell;

	follow_route(weights, route, weights->hierarchy->forest->depth[node]);
	pushJsonbValue(&json, WJB_BEGIN_OBJECT, NULL);
	foreach (cell, weights->measures)
	{
		const WeightedMeasure *measure = lfirst(cell);

		if (measure->by_edge != NULL)
			push_entry(weights, &json, measure, node, ancestors);
		else
			push_stored_entry(&json, weights->stored[node], measure->type);
	}
	entries = pushJsonbValue(&json, WJB_END_OBJECT, NULL);
	row.nulls[weights->position] = entries->val.object.nPairs == 0;
	row.values[weights->position] = JsonbPGetDatum(JsonbValueToJsonb(entries));
}

void
node_weights_remove(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const StoredObject *object = stored->object;
	Oid relid = node_table_if_any(stored);
	List *columns = list_make1(weights_column());

	if (measure->spec.weight == NULL || !OidIsValid(relid) ||
		!has_given_way_columns(object, relid, columns) ||
		given_way_columns(object, relid, columns) == NIL)
		return;
	write_deferrable(
		relid, CMD_UPDATE,
		psprintf("UPDATE %1$s SET %2$s = CASE WHEN %2$s OPERATOR(pg_catalog.-) %3$s "
				 "OPERATOR(pg_catalog.<>) '{}' THEN %2$s OPERATOR(pg_catalog.-) %3$s END "
				 "WHERE %2$s OPERATOR(pg_catalog.?) %3$s",
				 quote_relation(relid), quote_identifier(((OwnedColumn *) linitial(columns))->name),
				 psprintf("%s::pg_catalog.text", quote_literal_cstr(measure->type))),
		NULL);
}

char *
stored_weight_sql(const char *column, const char *measure_type, const char *part)
{
	return psprintf("(%s OPERATOR(pg_catalog.->) %s OPERATOR(pg_catalog.->) '%s')", column,
					measure_type, part);
}
