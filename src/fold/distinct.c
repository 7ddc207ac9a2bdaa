/* Counts one distinct value at a time, visiting only its facts' nodes and where they meet. */
#include "postgres.h"

#include "fold/distinct.h"

/* What the facts with the current value have left at a node. */
typedef struct NodeVisit
{
	int64 linked;  /* facts linked to it */
	int64 reached; /* summed over its subtree, the facts linked to it or a descendant */
	int32 subtree_end;
	bool touched;
	bool has_lone_fact; /* one that is linked to no other node */
} NodeVisit;

typedef struct Counter
{
	Lineage *lineage;
	Sums *counts;
	CellTable *own_and_child;
	NodeVisit *visits;
	NodeSet touched;
	NodeSet lone; /* the nodes of facts that have just one, not marked yet */
	NodeSet linked;
	NodeSet open;
	int32 group;
} Counter;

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

/* A second fact with the same value and the same one node changes nothing. */
static void
mark_lone_facts(Counter *counter)
{
	for (Size i = 0; i < counter->lone.count; i++)
	{
		NodeVisit *visit = &counter->visits[counter->lone.nodes[i]];

		if (!visit->has_lone_fact)
			mark_fact(counter, &counter->lone.nodes[i], 1);
		visit->has_lone_fact = true;
	}
	counter->lone.count = 0;
}

/*
 * Counts the value whose facts have all been marked. A node has it both as its own and as a child
 * value if some of the facts in its subtree are linked to it and some are not.
 */
static void
count_value(Counter *counter)
{
	NodeSet *open = &counter->open;
	NodeVisit *visits = counter->visits;

	mark_lone_facts(counter);
	nodeset_sort(&counter->touched);
	for (Size i = counter->touched.count; i-- > 0;)
	{
		int32 node = counter->touched.nodes[i];

		while (open->count > 0 && open->nodes[open->count - 1] < visits[node].subtree_end)
			visits[node].reached += visits[open->nodes[--open->count]].reached;
		nodeset_add(open, node);
		if (visits[node].linked > 0 && visits[node].reached > visits[node].linked)
			cell_table_update(counter->own_and_child, counter->group, node, &(Cell){.integer = 1});
	}

	for (Size i = 0; i < counter->touched.count; i++)
	{
		int32 node = counter->touched.nodes[i];

		if (visits[node].linked > 0)
			nodeset_add(&counter->linked, node);
		visits[node] = (NodeVisit){.subtree_end = visits[node].subtree_end};
		lineage_prefetch(counter->lineage, node);
	}
	sums_add(counter->counts, counter->lineage,
			 &(Fact){.nodes = counter->linked.nodes,
					 .node_count = counter->linked.count,
					 .group = counter->group},
			 &(Amount){1});
	counter->touched.count = counter->linked.count = open->count = 0;
}

static void
take_row(const KeyedRow *row, void *argument)
{
	Counter *counter = argument;

	if (row == NULL)
	{
		count_value(counter);
		return;
	}

	counter->group = row->group;
	if (row->node_count > 1)
		mark_fact(counter, row->nodes, row->node_count);
	else
	{
		prefetch(&counter->visits[row->nodes[0]]);
		nodeset_add(&counter->lone, row->nodes[0]);
		if (counter->lone.count == CELL_QUEUE_LENGTH)
			mark_lone_facts(counter);
	}
}

void
count_distinct_values(Sorter *sorter, Lineage *lineage, Sums *counts, CellTable *own_and_child)
{
	const Forest *forest = lineage->forest;
	Counter counter = {lineage, counts, own_and_child, new_zeroed_array(NodeVisit, forest->count)};

	for (int32 node = forest->count; node-- > 0;)
	{
		NodeVisit *visit = &counter.visits[node];

		/* Going backward, a node's last child comes first. */
		if (visit->subtree_end == 0)
			visit->subtree_end = node + 1;
		if (forest->parent[node] != NO_NODE &&
			counter.visits[forest->parent[node]].subtree_end == 0)
			counter.visits[forest->parent[node]].subtree_end = visit->subtree_end;
	}
	sorter_drain(sorter, "counting distinct values", take_row, &counter);
	pfree(counter.visits);
}
