/* Lists the points above a batch of sets, and passes the batch's bits up through them. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/reach.h"

Reach *
reach_create(Lineage *lineage)
{
	Reach *reach = palloc0(sizeof(Reach));

	reach->lineage = lineage;
	reach->point_of = new_array(int32, lineage->forest->count);
	reserve_array(reach->points, reach->capacity, 1);
	nodeset_init(&reach->nodes);
	nodeset_init(&reach->members);
	return reach;
}

bool
reach_add(Reach *reach, const int32 *nodes, int32 count)
{
	for (int32 i = 0; i < count; i++)
		nodeset_add(&reach->members, nodes[i]);
	reach->set_ends[reach->set_count++] = reach->members.count;
	return reach->set_count < REACH_BATCH && reach->members.count < reach->lineage->forest->count;
}

/* The meetings of neighbours in preorder are those of all pairs. */
static void
list_nodes(Reach *reach)
{
	Lineage *lineage = reach->lineage;
	NodeSet *nodes = &reach->nodes;
	const int32 *cover;
	int32 cover_count;

	nodes->count = 0;
	for (Size i = 0; i < reach->members.count; i++)
		nodeset_add(nodes, reach->members.nodes[i]);
	nodeset_sort(nodes);
	cover_count = lineage_cover(lineage, nodes->nodes, nodes->count, &cover);
	Assert(cover != nodes->nodes);

	nodes->count = 0;
	for (int32 i = 0; i < cover_count; i++)
	{
		int32 meeting = i > 0 ? lineage_meet(lineage, cover[i - 1], cover[i]) : NO_NODE;

		nodeset_add(nodes, cover[i]);
		if (meeting != NO_NODE && meeting != cover[i - 1])
			nodeset_add(nodes, meeting);
	}
	for (Size i = 0; i < lineage->passed.count; i++)
		nodeset_add(nodes, lineage->passed.nodes[i]);
	nodeset_sort(nodes);
}

/* Among nodes that include their meetings, each meets the one before it at its nearest ancestor. */
static void
make_points(Reach *reach)
{
	const int32 *nodes = reach->nodes.nodes;

	reserve_array(reach->points, reach->capacity, reach->nodes.count);
	for (int32 i = 0; i < reach->nodes.count; i++)
	{
		reach->point_of[nodes[i]] = i;
		reach->points[i] = (ReachPoint){
			.node = nodes[i],
			.above = i > 0 ? lineage_meet(reach->lineage, nodes[i - 1], nodes[i]) : NO_NODE};
	}
}

/* The point that an edge from this one leads to. The spanning edge leads on to the next point. */
static inline ReachPoint *
point_above(const Reach *reach, const ReachPoint *point, int32 parent)
{
	int32 node = parent == reach->lineage->forest->parent[point->node] ? point->above : parent;

	return node == NO_NODE ? NULL : &reach->points[reach->point_of[node]];
}

static void
count_waiting(Reach *reach, int32 count)
{
	for (const ReachPoint *point = reach->points; point < reach->points + count; point++)
	{
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		for (int nth = forest_parents(reach->lineage->forest, point->node, &parents); nth-- > 0;)
		{
			ReachPoint *above = point_above(reach, point, parents[nth]);

			if (above != NULL)
				above->waiting++;
		}
	}
}

/* A point passes its bits on when all below it have. The list of nodes now serves as the queue. */
static void
pass_bits(Reach *reach, int32 count)
{
	int32 *ready = reach->nodes.nodes;
	int32 ready_count = 0;

	for (int32 i = 0; i < count; i++)
		if (reach->points[i].waiting == 0)
			ready[ready_count++] = i;
	for (int32 next = 0; next < ready_count; next++)
	{
		const ReachPoint *point = &reach->points[ready[next]];
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		for (int nth = forest_parents(reach->lineage->forest, point->node, &parents); nth-- > 0;)
		{
			ReachPoint *above = point_above(reach, point, parents[nth]);

			if (above == NULL)
				continue;
			for (int word = 0; word < REACH_WORDS; word++)
				above->below[word] |= point->below[word];
			if (--above->waiting == 0)
				ready[ready_count++] = above - reach->points;
		}
	}
	Assert(ready_count == count);
}

int32
reach_find(Reach *reach)
{
	Size member = 0;

	list_nodes(reach);
	make_points(reach);
	for (int set = 0; set < reach->set_count; set++)
		for (; member < reach->set_ends[set]; member++)
		{
			ReachPoint *point = &reach->points[reach->point_of[reach->members.nodes[member]]];

			point->below[set / 64] |= UINT64CONST(1) << (set % 64);
		}
	count_waiting(reach, reach->nodes.count);
	pass_bits(reach, reach->nodes.count);
	reach->set_count = reach->members.count = 0;
	return reach->nodes.count;
}
