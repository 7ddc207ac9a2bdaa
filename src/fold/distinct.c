#include "postgres.h"

#include "fold/distinct.h"

/* What the facts with the current value have left at a node. */
typedef struct Mark
{
	int64 linked;  /* facts linked to it */
	int64 reached; /* summed over its subtree, the facts linked to it or a descendant */
	int32 subtree_end;
	bool touched;
	bool has_lone_fact; /* one that is linked to no other node */
} Mark;

typedef struct Counter
{
	Lineage *lineage;
	Sums *counts;
	Book *own_and_child;
	Mark *marks;
	NodeSet touched;
	NodeSet lone; /* the nodes of facts that have just one, not marked yet */
	NodeSet linked;
	NodeSet open;
	int32 group;
} Counter;

static inline Mark *
touch(Counter *counter, int32 node)
{
	Mark *mark = &counter->marks[node];

	if (!mark->touched)
		nodeset_add(&counter->touched, node);
	mark->touched = true;
	return mark;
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
		Mark *mark = &counter->marks[counter->lone.nodes[i]];

		if (!mark->has_lone_fact)
			mark_fact(counter, &counter->lone.nodes[i], 1);
		mark->has_lone_fact = true;
	}
	counter->lone.count = 0;
}

static void
count_value(Counter *counter)
{
	NodeSet *open = &counter->open;
	Mark *marks = counter->marks;

	mark_lone_facts(counter);
	nodeset_sort(&counter->touched);
	for (Size i = counter->touched.count; i-- > 0;)
	{
		int32 node = counter->touched.nodes[i];

		while (open->count > 0 && open->nodes[open->count - 1] < marks[node].subtree_end)
			marks[node].reached += marks[open->nodes[--open->count]].reached;
		nodeset_add(open, node);
		if (marks[node].linked > 0 && marks[node].reached > marks[node].linked)
			book_post(counter->own_and_child, counter->group, node, &(Cell){.integer = 1});
	}

	for (Size i = 0; i < counter->touched.count; i++)
	{
		int32 node = counter->touched.nodes[i];

		if (marks[node].linked > 0)
			nodeset_add(&counter->linked, node);
		marks[node] = (Mark){.subtree_end = marks[node].subtree_end};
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
		prefetch(&counter->marks[row->nodes[0]]);
		nodeset_add(&counter->lone, row->nodes[0]);
		if (counter->lone.count == BOOK_QUEUE)
			mark_lone_facts(counter);
	}
}

void
count_distinct_values(Sorter *sorter, Lineage *lineage, Sums *counts, Book *own_and_child)
{
	const Forest *forest = lineage->forest;
	Counter counter = {lineage, counts, own_and_child, new_zeroed_array(Mark, forest->count)};

	for (int32 node = forest->count; node-- > 0;)
	{
		Mark *mark = &counter.marks[node];

		/* Going backward, a node's last child comes first. */
		if (mark->subtree_end == 0)
			mark->subtree_end = node + 1;
		if (forest->parent[node] != NO_NODE && counter.marks[forest->parent[node]].subtree_end == 0)
			counter.marks[forest->parent[node]].subtree_end = mark->subtree_end;
	}
	sorter_drain(sorter, "counting distinct values", take_row, &counter);
	pfree(counter.marks);
}
