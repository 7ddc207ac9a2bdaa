/* Searches a forest breadth first from one node, upward or downward. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/walk.h"
#include "pg/memory.h"

Walk *
walk_create_upward(const Forest *forest)
{
	Walk *walk = palloc0(sizeof(Walk));

	walk->forest = forest;
	walk->nodes = new_array(int32, forest->count);
	walk->distances = new_array(int32, forest->count);
	walk->seen = new_zeroed_array(bool, forest->count);
	return walk;
}

Walk *
walk_create_downward(const Forest *forest)
{
	Walk *walk = walk_create_upward(forest);

	walk->children = forest_children(forest);
	return walk;
}

static inline int
neighbours(const Walk *walk, int32 node, const int32 **nodes)
{
	if (walk->children.start == NULL)
		return forest_parents(walk->forest, node, nodes);
	*nodes = &walk->children.items[walk->children.start[node]];
	return walk->children.start[node + 1] - walk->children.start[node];
}

int32
walk_from(Walk *walk, int32 node)
{
	int32 reached = 1;

	Assert(node >= 0 && node < walk->forest->count);
	walk->nodes[0] = node;
	walk->distances[0] = 0;
	for (int32 position = 0; position < reached; position++)
	{
		const int32 *next;
		int count = neighbours(walk, walk->nodes[position], &next);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < count; i++)
		{
			if (walk->seen[next[i]])
				continue;
			walk->seen[next[i]] = true;
			walk->nodes[reached] = next[i];
			walk->distances[reached++] = walk->distances[position] + 1;
		}
	}
	for (int32 position = 0; position < reached; position++)
		walk->seen[walk->nodes[position]] = false;
	return reached;
}
