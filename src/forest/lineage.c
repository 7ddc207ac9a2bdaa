/*
 * Finds common ancestors in constant time, and the covers of sets of nodes.
 *
 * In preorder, the nodes after a up to b all lie under the common ancestor of the two, and one
 * of them is its child. So that ancestor is the lowest parent in the range, and a range minimum
 * is two lookups at the ends and two in a sparse table over the blocks between them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "forest/lineage.h"

#define BLOCK 128

static void
find_minima(Lineage *lineage)
{
	const int32 *parent = lineage->forest->parent;
	int32 count = lineage->forest->count;
	Size blocks = count / BLOCK + 1;
	int levels = pg_leftmost_one_pos32(blocks) + 1;

	lineage->blocks = blocks;
	lineage->minima = new_array(BlockMinima, count);
	lineage->spans = new_zeroed_array(int32, levels * blocks);
	for (int32 start = 0; start < count; start += BLOCK)
	{
		int32 end = Min(start + BLOCK, count);
		int32 lowest = PG_INT32_MAX;

		CHECK_FOR_INTERRUPTS();
		for (int32 node = start; node < end; node++)
			lineage->minima[node].from_start = lowest = Min(lowest, parent[node]);
		lowest = PG_INT32_MAX;
		for (int32 node = end; node-- > start;)
			lineage->minima[node].to_end = lowest = Min(lowest, parent[node]);
		lineage->spans[start / BLOCK] = lowest;
	}

	for (int level = 1; level < levels; level++)
	{
		const int32 *halves = &lineage->spans[(level - 1) * blocks];
		Size half = (Size) 1 << (level - 1);

		for (Size block = 0; block + 2 * half <= blocks; block++)
			lineage->spans[level * blocks + block] = Min(halves[block], halves[block + half]);
	}
}

static void
find_junctions(Lineage *lineage)
{
	const Forest *forest = lineage->forest;

	lineage->junction = new_array(int32, forest->count);
	lineage->seen = new_zeroed_array(bool, forest->count);
	nodeset_init(&lineage->passed);
	nodeset_init(&lineage->cover);
	for (int32 node = 0; node < forest->count; node++)
	{
		const int32 *parents;
		int32 parent = forest->parent[node];

		if (forest_parents(forest, node, &parents) > (parent != NO_NODE))
			lineage->junction[node] = node;
		else
			lineage->junction[node] = parent == NO_NODE ? NO_NODE : lineage->junction[parent];
	}
}

Lineage *
lineage_create(const Forest *forest)
{
	Lineage *lineage = palloc0(sizeof(Lineage));

	lineage->forest = forest;
	find_minima(lineage);
	if (forest->parents != NULL)
		find_junctions(lineage);
	return lineage;
}

int32
lineage_meet(const Lineage *lineage, int32 a, int32 b)
{
	uint32 first = a + 1;
	uint32 first_block = first / BLOCK;
	uint32 last_block = (uint32) b / BLOCK;
	int32 lowest = PG_INT32_MAX;

	Assert(0 <= a && a < b && b < lineage->forest->count);
	if (first_block == last_block)
	{
		for (int32 node = first; node <= b; node++)
			lowest = Min(lowest, lineage->forest->parent[node]);
		return lowest;
	}

	lowest = Min(lineage->minima[first].to_end, lineage->minima[b].from_start);
	if (last_block - first_block > 1)
	{
		int level = pg_leftmost_one_pos32(last_block - first_block - 1);
		const int32 *spans = &lineage->spans[(Size) level * lineage->blocks];

		lowest = Min(lowest, Min(spans[first_block + 1], spans[last_block - (1 << level)]));
	}
	return lowest;
}

int32
lineage_cover_within(Lineage *lineage, const int32 *nodes, int32 count, Size limit,
					 const int32 **cover)
{
	const Forest *forest = lineage->forest;
	NodeSet *found = &lineage->cover;

	Assert(nodes_are_sorted(nodes, count));
	*cover = nodes;
	if (lineage_is_plain(lineage, nodes, count))
		return count;

	found->count = lineage->passed.count = 0;
	for (int32 i = 0; i < count; i++)
		nodeset_add(found, nodes[i]);
	for (Size i = 0; i < found->count && found->count <= limit; i++)
	{
		int32 junction = lineage->junction[found->nodes[i]];

		while (junction != NO_NODE && !lineage->seen[junction] && found->count <= limit)
		{
			const int32 *parents;
			int parent_count = forest_parents(forest, junction, &parents);
			int32 spanning = forest->parent[junction];

			CHECK_FOR_INTERRUPTS();
			lineage->seen[junction] = true;
			nodeset_add(&lineage->passed, junction);
			for (int nth = 0; nth < parent_count; nth++)
				if (parents[nth] != spanning)
					nodeset_add(found, parents[nth]);
			junction = spanning == NO_NODE ? NO_NODE : lineage->junction[spanning];
		}
	}
	for (Size i = 0; i < lineage->passed.count; i++)
		lineage->seen[lineage->passed.nodes[i]] = false;

	if (found->count > limit)
		return 0;
	nodeset_sort(found);
	*cover = found->nodes;
	return found->count;
}
