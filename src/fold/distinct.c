/* Counts one distinct value at a time, visiting only its facts' nodes and where they meet. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/distinct.h"

/* The nodes of a value's facts are kept as they come, at least up to this many. */
#define MIN_HELD_NODES 4096

/* What the facts with the current value have left at a node. */
typedef struct NodeVisit
{
	int64 linked;  /* facts linked to it */
	int64 reached; /* summed over its subtree, the facts linked to it or a descendant */
	int32 subtree_end;
	bool touched;
} NodeVisit;

typedef struct Counter
{
	Lineage *lineage;
	Sums *counts;
	CellTable *own_and_child;
	int32 group;

	/* The facts of the current value that have not been marked. */
	NodeSet lone; /* the nodes of those that have just one */
	Size lone_limit;
	NodeSet shared; /* the others, each as its count and its nodes */

	NodeVisit *visits; /* NULL until a fact is marked */
	NodeSet touched;
	NodeSet linked;
	NodeSet open;
} Counter;

static void
create_visits(Counter *counter)
{
	const Forest *forest = counter->lineage->forest;
	NodeVisit *visits = counter->visits = new_zeroed_array(NodeVisit, forest->count);

	for (int32 node = forest->count; node-- > 0;)
	{
		int32 parent = forest->parent[node];

		/* Going backward, a node's last child comes first. */
		if (visits[node].subtree_end == 0)
			visits[node].subtree_end = node + 1;
		if (parent != NO_NODE && visits[parent].subtree_end == 0)
			visits[parent].subtree_end = visits[node].subtree_end;
	}
}

static inline NodeVisit *
touch(Counter *counter, int32 node)
{
	NodeVisit *visit = &counter->visits[node];

	if (!visit->touched)
		nodeset_add(&counter->touched, node);
	visit->touched = true;
	return visit;
}

static void
mark_fact(Counter *counter, const int32 *nodes, int32 node_count)
{
	const int32 *cover;
	int32 count = lineage_cover(counter->lineage, nodes, node_count, &cover);

	for (int32 i = 0; i < node_count; i++)
		touch(counter, nodes[i])->linked++;
	for (int32 i = 0; i < count; i++)
	{
		int32 meeting = i > 0 ? lineage_meet(counter->lineage, cover[i - 1], cover[i]) : NO_NODE;

		touch(counter, cover[i])->reached++;
		if (meeting != NO_NODE)
			touch(counter, meeting)->reached--;
	}
}

static void
prefetch_visits(Counter *counter, const NodeSet *nodes)
{
	if (counter->visits == NULL)
		create_visits(counter);
	for (Size i = 0; i < Min(nodes->count, MIN_HELD_NODES); i++)
	{
		int32 node = Min(nodes->nodes[i], counter->lineage->forest->count - 1);

		prefetch(&counter->visits[node]);
		lineage_prefetch(counter->lineage, node);
	}
}

static void
mark_shared_facts(Counter *counter)
{
	const int32 *held = counter->shared.nodes;

	prefetch_visits(counter, &counter->shared);
	for (Size i = 0; i < counter->shared.count; i += 1 + held[i])
		mark_fact(counter, held + i + 1, held[i]);
	counter->shared.count = 0;
}

/* A second fact with the same value and the same one node changes nothing. */
static void
mark_lone_facts(Counter *counter)
{
	nodeset_sort(&counter->lone);
	prefetch_visits(counter, &counter->lone);
	for (Size i = 0; i < counter->lone.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		mark_fact(counter, &counter->lone.nodes[i], 1);
	}
}

static inline void
count_at(Counter *counter, const int32 *nodes, int32 node_count)
{
	sums_add(counter->counts, counter->lineage,
			 &(Fact){.nodes = nodes, .node_count = node_count, .group = counter->group},
			 &(Amount){1});
}

/*
 * Counts any value, by marking its facts. A node has it both as its own and as a child
 * value if some of the facts in its subtree are linked to it and some are not.
 */
static void
count_by_marks(Counter *counter)
{
	NodeSet *open = &counter->open;
	NodeVisit *visits;

	mark_shared_facts(counter);
	mark_lone_facts(counter);
	visits = counter->visits;
	nodeset_sort(&counter->touched);
	for (Size i = counter->touched.count; i-- > 0;)
	{
		int32 node = counter->touched.nodes[i];

		while (open->count > 0 && open->nodes[open->count - 1] < visits[node].subtree_end)
			visits[node].reached += visits[open->nodes[--open->count]].reached;
		nodeset_add(open, node);
		if (visits[node].linked > 0 && visits[node].reached > visits[node].linked)
			cell_table_update_integer(counter->own_and_child, counter->group, node, 1);
	}

	for (Size i = 0; i < counter->touched.count; i++)
	{
		int32 node = counter->touched.nodes[i];

		if (visits[node].linked > 0)
			nodeset_add(&counter->linked, node);
		visits[node] = (NodeVisit){.subtree_end = visits[node].subtree_end};
	}
	count_at(counter, counter->linked.nodes, counter->linked.count);
	counter->touched.count = open->count = 0;
}

/* Sorts the nodes of all the held facts into `linked`. */
static void
gather_nodes(Counter *counter)
{
	NodeSet *linked = &counter->linked;
	const int32 *held = counter->shared.nodes;

	reserve_array(linked->nodes, linked->capacity, counter->lone.count + counter->shared.count);
	memcpy(linked->nodes, counter->lone.nodes, counter->lone.count * sizeof(int32));
	linked->count = counter->lone.count;
	for (Size i = 0; i < counter->shared.count; i += 1 + held[i])
		for (int32 nth = 1; nth <= held[i]; nth++)
			linked->nodes[linked->count++] = held[i + nth];
	nodeset_sort(linked);
}

/*
 * In a tree, a node can have the value as a child value too only if the next of the value's nodes
 * lies below it. That settles the matter if each fact has one node. Returns false, having counted
 * nothing, where it does not.
 */
static bool
count_by_neighbours(Counter *counter)
{
	const NodeSet *linked = &counter->linked;

	gather_nodes(counter);
	if (!lineage_is_plain(counter->lineage, linked->nodes, linked->count))
		return false;
	for (Size i = 1; i < linked->count; i++)
	{
		if (!lineage_contains(counter->lineage, linked->nodes[i - 1], linked->nodes[i]))
			continue;
		if (counter->shared.count > 0)
			return false;
		cell_table_update_integer(counter->own_and_child, counter->group, linked->nodes[i - 1], 1);
	}
	count_at(counter, linked->nodes, linked->count);
	return true;
}

static void
count_value(Counter *counter)
{
	if (counter->touched.count > 0 || !count_by_neighbours(counter))
	{
		counter->linked.count = 0;
		count_by_marks(counter);
	}
	counter->lone.count = counter->shared.count = counter->linked.count = 0;
	counter->lone_limit = MIN_HELD_NODES;
}

static inline void
hold_lone_fact(Counter *counter, int32 node)
{
	lineage_prefetch(counter->lineage, node);
	nodeset_add(&counter->lone, node);
	if (counter->lone.count < counter->lone_limit)
		return;
	nodeset_sort(&counter->lone);
	counter->lone_limit = Max(counter->lone_limit, 4 * counter->lone.count);
}

static void
hold_shared_fact(Counter *counter, const KeyedRow *row)
{
	nodeset_add(&counter->shared, row->node_count);
	for (int32 i = 0; i < row->node_count; i++)
	{
		lineage_prefetch(counter->lineage, row->nodes[i]);
		nodeset_add(&counter->shared, row->nodes[i]);
	}
	if (counter->shared.count >= MIN_HELD_NODES)
		mark_shared_facts(counter);
}

static void
take_row(const KeyedRow *row, bool is_only, void *argument)
{
	Counter *counter = argument;

	if (row == NULL)
	{
		count_value(counter);
		return;
	}

	counter->group = row->group;
	if (is_only)
		count_at(counter, row->nodes, row->node_count);
	else if (row->node_count == 1)
		hold_lone_fact(counter, row->nodes[0]);
	else
		hold_shared_fact(counter, row);
}

void
count_distinct_values(Sorter *sorter, Lineage *lineage, Sums *counts, CellTable *own_and_child)
{
	Counter counter = {lineage, counts, own_and_child, .lone_limit = MIN_HELD_NODES};

	nodeset_init(&counter.lone);
	sorter_drain(sorter, "counting distinct values", take_row, &counter);
	if (counter.visits != NULL)
		pfree(counter.visits);
}
