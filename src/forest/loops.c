/* Tarjan's strongly connected components, with its own stack in place of recursion. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/loops.h"
#include "pg/memory.h"

#define UNSEEN 0
#define SETTLED PG_INT32_MAX

typedef struct Visit
{
	int32 node;
	int32 arrival;
	int32 next_edge;
} Visit;

void
mark_loops(int32 count, const Edge *edges, int32 edge_count, NodeFlags *flags)
{
	Buckets above = buckets_fill(count, &edges->child, EDGE_STRIDE, edge_count);
	int32 *earliest = new_zeroed_array(int32, count); /* the earliest open node that each reaches */
	int32 *open = new_array(int32, count);
	Visit *route = new_array(Visit, count);
	int32 open_count = 0;
	int32 arrivals = 0;

	for (int32 first = 0; first < count; first++)
	{
		int32 entering = earliest[first] == UNSEEN ? first : NO_NODE;
		int32 length = 0;

		while (entering != NO_NODE || length > 0)
		{
			Visit *visit;

			CHECK_FOR_INTERRUPTS();
			if (entering != NO_NODE)
			{
				earliest[entering] = ++arrivals;
				open[open_count++] = entering;
				route[length++] = (Visit){entering, arrivals, above.start[entering]};
				entering = NO_NODE;
			}

			visit = &route[length - 1];
			if (visit->next_edge < above.start[visit->node + 1])
			{
				int32 parent = edges[above.items[visit->next_edge]].parent;

				/* The edge is looked at again on the way back. */
				if (parent >= 0 && earliest[parent] == UNSEEN)
				{
					entering = parent;
					continue;
				}
				if (parent >= 0)
					earliest[visit->node] = Min(earliest[visit->node], earliest[parent]);
				visit->next_edge++;
				continue;
			}

			if (earliest[visit->node] == visit->arrival)
			{
				bool is_loop = open[open_count - 1] != visit->node;

				do
				{
					earliest[open[--open_count]] = SETTLED;
					flags[open[open_count]].on_loop = is_loop;
				} while (open[open_count] != visit->node);
			}
			length--;
		}
	}
	buckets_free(above);
	pfree(earliest);
	pfree(open);
	pfree(route);
}
