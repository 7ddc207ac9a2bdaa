/* Tests edges for the marks of a closure table, and writes the filter that makes a tree of one. */
#include "postgres.h"

#include "miscadmin.h"

#include "argument/hint.h"
#include "hierarchy/closure.h"

bool
edges_are_reflexive(const EdgeSet *set, const int32 *child_of_row, const int32 *parent_of_row)
{
	bool *has_own_row = new_zeroed_array(bool, ids_count(set->ids));
	int32 own_rows = 0;
	int32 edges = 0;
	bool reflexive = true;

	for (int32 row = 0; row < set->rows; row++)
		if (child_of_row[row] != NO_KEY && child_of_row[row] == parent_of_row[row])
		{
			has_own_row[child_of_row[row]] = true;
			own_rows++;
		}
	for (const Edge *edge = set->edges; reflexive && edge < set->edges + set->count; edge++)
		if (edge->parent >= 0)
		{
			reflexive = has_own_row[edge->child] && has_own_row[edge->parent];
			edges++;
		}
	pfree(has_own_row);
	return reflexive && (edges > 0 || own_rows == ids_count(set->ids));
}

static inline int32
bucket_size(Buckets buckets, int32 bucket)
{
	return buckets.start[bucket + 1] - buckets.start[bucket];
}

/* In a closure, the nearest parent is the one with the most parents, yet fewer than the node. */
static bool
inherits_parents(const EdgeSet *set, Buckets above, int32 node, int32 *child_seen)
{
	int32 nearest = NO_NODE;

	for (int32 i = above.start[node]; i < above.start[node + 1]; i++)
	{
		int32 parent = set->edges[above.items[i]].parent;

		if (parent < 0)
			continue;
		child_seen[parent] = node + 1;
		if (nearest == NO_NODE || bucket_size(above, parent) > bucket_size(above, nearest))
			nearest = parent;
	}
	if (nearest == NO_NODE)
		return true;
	if (bucket_size(above, nearest) >= bucket_size(above, node))
		return false;
	for (int32 i = above.start[nearest]; i < above.start[nearest + 1]; i++)
	{
		int32 parent = set->edges[above.items[i]].parent;

		if (parent >= 0 && child_seen[parent] != node + 1)
			return false;
	}
	return true;
}

bool
edges_are_transitive(const EdgeSet *set)
{
	int32 count = ids_count(set->ids);
	Buckets above = buckets_fill(count, &set->edges->child, EDGE_STRIDE, set->count);
	int32 *child_seen = new_zeroed_array(int32, count); /* each parent's last child, plus one */
	bool transitive = true;
	bool has_grandchild = false;

	for (int32 node = 0; transitive && node < count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		transitive = inherits_parents(set, above, node, child_seen);
	}
	for (const Edge *edge = set->edges; edge < set->edges + set->count; edge++)
		has_grandchild |= edge->parent >= 0 && bucket_size(above, edge->parent) > 0;
	buckets_free(above);
	pfree(child_seen);
	return transitive && has_grandchild;
}

static const char *
key_sql(const List *key)
{
	return psprintf(list_length(key) == 1 ? "%s" : "ROW(%s)", expression_list_sql(key));
}

char *
closure_filter(const Shape *shape)
{
	const Scope *rows = shape->edges ? shape->edges : shape->nodes;
	const SqlExpr *filter = shape->edges ? shape->edge_filter : shape->node_filter;
	const char *child = key_sql(shape->edges ? shape->edge_child : shape->id_as_parent);
	const char *parent = key_sql(shape->parent);
	const char *steps =
		psprintf("(SELECT %1$s AS below, %2$s AS above FROM %3$s WHERE %1$s <> %2$s%4$s)", child,
				 parent, rows->from, filter ? psprintf(" AND %s", filter->written) : "");
	const char *is_step = psprintf("%s <> %s", child, parent);

	/* Without an edge table, a root has no other row than the one to itself. */
	if (shape->edges == NULL)
		is_step = psprintf("(%s OR %s NOT IN (SELECT below FROM %s a))", is_step, child, steps);
	return hint_filter(
		psprintf("%s_filter", rows->alias), filter,
		psprintf(
			"%s AND NOT EXISTS (SELECT FROM %s a JOIN %s b ON a.above = b.below WHERE a.below = %s AND b.above = %s)",
			is_step, steps, steps, child, parent));
}
