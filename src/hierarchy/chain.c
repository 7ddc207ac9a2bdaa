/*
 * Follows chains of parents and of children by index, and narrows a shape to the rows it meets.
 *
 * A recursive query finds the ids, and the narrowed shape joins its tables to them. So the rows are
 * read by SQL, under the caller's rights and policies, and are loaded as any others are.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "hierarchy/chain.h"
#include "hierarchy/key_walk.h"
#include "pg/guc.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* A walk takes a lookup for each level, so this many must cost less than a whole read. */
#define ASSUMED_LEVELS 4

/*
 * A walk down gives up after this share of the rows, or after a fixed number in a small table. That
 * bounds the work that is lost on a large branch.
 */
#define WALKED_SHARE 0.005
#define ALWAYS_WALKED 500

/* The planner takes each lookup to go to disk, and so overrates it against a scan. */
#define LOOKUP_OVERRATING 4

static bool
climbing_beats_scan(const Shape *shape)
{
	KeyLookup nodes = nodes_by_id(shape);
	KeyLookup edges = rows_by_child(shape);

	return key_lookup_beats_scan(&nodes, ASSUMED_LEVELS) &&
		   (shape->edges == NULL || key_lookup_beats_scan(&edges, ASSUMED_LEVELS));
}

static char *
start_sql(const Shape *shape, const TypedId *id, QueryInputs *inputs)
{
	return psprintf("SELECT %s", walk_key_sql(shape, typed_id_parameters(shape, id, inputs)));
}

/*
 * `ids` is a FROM item without an alias. A key that is no plain column is computed only in rows
 * that pass the filter, or else the other rows stay, so that they can be told from missing ones.
 */
static Scope *
joined_to_ids(const Shape *shape, KeyLookup rows, const char *ids, const QueryInputs *inputs)
{
	Scope *joined = palloc(sizeof(Scope));
	bool is_plain = true;
	ListCell *cell;

	foreach (cell, rows.key)
		is_plain &= IsA(expression_tree(lfirst(cell)), Var);
	if (is_plain)
		rows.filter = NULL;
	*joined = *rows.scope;
	joined->from = psprintf("%s hierroll_ids JOIN %s ON %s", ids, rows.scope->from,
							key_lookup_condition(&rows, walk_columns(shape, "hierroll_ids.")));
	joined->inputs = inputs;
	return joined;
}

static const Shape *
shape_of_ids(const Shape *shape, const char *ids, const QueryInputs *inputs)
{
	Shape *narrowed = palloc(sizeof(Shape));

	*narrowed = *shape;
	narrowed->is_narrowed = true;
	narrowed->nodes = joined_to_ids(shape, nodes_by_id(shape), ids, inputs);
	if (shape->edges != NULL)
		narrowed->edges = joined_to_ids(shape, rows_by_child(shape), ids, inputs);
	return narrowed;
}

static QueryInputs *
own_inputs(const Shape *shape)
{
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));

	if (shape->spec.inputs != NULL)
		*inputs = *shape->spec.inputs;
	return inputs;
}

/* An added node is known only from the rows below it. */
const Shape *
shape_above(const Shape *shape, const TypedId *id)
{
	QueryInputs *inputs = own_inputs(shape);

	if (!shape_can_walk(shape) || shape->missing_parents == MISSING_PARENTS_ADD ||
		!climbing_beats_scan(shape))
		return shape;
	return shape_of_ids(shape,
						psprintf("(WITH RECURSIVE %s TABLE hierroll_up)",
								 walk_up_sql(shape, start_sql(shape, id, inputs))),
						inputs);
}

/*
 * No index finds the elements of an array by "=". An added node is ordered by all the rows below
 * it, and with several parents the order of the nodes above a branch shows in the branch.
 */
static bool
can_walk_down(const Shape *shape)
{
	const SqlExpr *parent;

	if (!shape_can_walk(shape) || (shape->missing_parents == MISSING_PARENTS_ADD &&
								   shape->order_by != NULL && shape->spec.several_parents))
		return false;
	parent = linitial(shape->parent);
	return type_is_array_domain(parent->type) ||
		   !type_is_array_domain(exprType(expression_tree(parent)));
}

/* How many ids a walk down may find before a scan is the better way; 0 if it is from the start. */
static int64
walk_limit(const KeyLookup *by_parent)
{
	LookupEstimate estimate = key_lookup_estimate(by_parent);

	if (estimate.lookups_per_scan <= ASSUMED_LEVELS)
		return 0;
	return Min(Max(estimate.rows * WALKED_SHARE, ALWAYS_WALKED),
			   estimate.lookups_per_scan * LOOKUP_OVERRATING);
}

static RowStore *
read_ids(const Shape *shape, const char *sql, const QueryInputs *inputs)
{
	TupleDesc columns = CreateTemplateTupleDesc(list_length(shape->id));
	const List *names = walk_columns(shape, "");
	RowStore *ids = rowstore_create("hierroll_branch", columns, 1);
	GucScope settings = guc_scope_begin();
	List *types = NIL;

	for (int i = 0; i < columns->natts; i++)
	{
		types = lappend_oid(types, walk_column(shape, i, NULL)->type);
		TupleDescInitEntry(columns, i + 1, list_nth(names, i), llast_oid(types), -1, 0);
	}

	/* The estimate for a recursive query knows nothing of the limit. */
	guc_set("jit", "off");
	query_read_typed(sql, inputs, NULL, types, rowstore_add_slot, ids);
	guc_scope_end(settings);
	return ids;
}

/*
 * The query gives more rows than the limit if it has left any out. Where a node's own row names its
 * one parent, the chain above the top is the only one.
 */
static char *
branch_ids_sql(const Shape *shape, const char *start, int64 limit, bool with_above)
{
	const char *down = walk_down_sql(shape, start);
	const char *below = psprintf("(TABLE hierroll_down LIMIT " INT64_FORMAT ")", limit + 1);

	if (!with_above)
		return psprintf("WITH RECURSIVE %s %s", down, below);
	if (shape->spec.several_parents || shape->edges != NULL || shape->validity != NULL)
		return psprintf("WITH RECURSIVE %s, %s TABLE hierroll_up LIMIT " INT64_FORMAT, down,
						walk_up_sql(shape, below), limit + 1);
	return psprintf("WITH RECURSIVE %s, %s %s UNION TABLE hierroll_up", down,
					walk_up_sql(shape, start), below);
}

static NarrowedShape
walk_to_branch(const Shape *shape, const TypedId *id, bool with_above)
{
	KeyLookup by_parent = rows_by_parent(shape);
	QueryInputs *inputs = own_inputs(shape);
	int64 limit;
	RowStore *ids;

	limit = can_walk_down(shape) ? walk_limit(&by_parent) : 0;
	if (limit == 0 || !climbing_beats_scan(shape))
		return (NarrowedShape){shape};

	ids = read_ids(shape, branch_ids_sql(shape, start_sql(shape, id, inputs), limit, with_above),
				   inputs);
	if (rowstore_count(ids) > limit)
	{
		rowstore_end(ids);
		return (NarrowedShape){shape};
	}
	rowstore_offer(ids, inputs);
	return (NarrowedShape){shape_of_ids(shape, ids->name, inputs), ids};
}

NarrowedShape
shape_around(const Shape *shape, const TypedId *id)
{
	return walk_to_branch(shape, id, true);
}

/*
 * A common part may have most of the table above it, so the parents outside the branch are cut off.
 * Those are needed where a missing one is added or refused, and on a tree they are just one chain.
 */
NarrowedShape
shape_below(const Shape *shape, const TypedId *id)
{
	bool with_above = !shape->spec.several_parents ||
					  shape->missing_parents == MISSING_PARENTS_ADD ||
					  shape->missing_parents == MISSING_PARENTS_ERROR;
	NarrowedShape narrowed = walk_to_branch(shape, id, with_above);
	Shape *cut = unconstify(Shape *, narrowed.shape);

	if (with_above || narrowed.ids == NULL)
		return narrowed;
	cut->missing_parents = MISSING_PARENTS_ROOT;
	if (shape->edges != NULL)
		cut->edges =
			joined_to_ids(shape, rows_by_parent(shape), narrowed.ids->name, cut->nodes->inputs);
	return narrowed;
}

void
narrowed_shape_end(NarrowedShape narrowed)
{
	if (narrowed.ids != NULL)
		rowstore_end(narrowed.ids);
}
