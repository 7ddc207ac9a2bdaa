/* Sorts node numbers, and drops the repeats. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/nodeset.h"

#define ST_SORT sort_int32
#define ST_ELEMENT_TYPE int32
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

Size
sort_nodes(int32 *nodes, Size count)
{
	Size kept = 0;

	sort_int32(nodes, count);
	for (Size i = 0; i < count; i++)
		if (kept == 0 || nodes[i] != nodes[kept - 1])
			nodes[kept++] = nodes[i];
	return kept;
}
