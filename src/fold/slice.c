#include "postgres.h"

#include "miscadmin.h"

#include "fold/slice.h"

/* With more than one node in this many, a pass over all of them is cheaper than a sort. */
#define SPARSE_SHARE 64

void
slice_init(Slice *slice, const Forest *forest, bool grouped)
{
	slice->forest = forest;
	slice->by_rank = forest_by_rank(forest);
	if (grouped)
	{
		nodeset_init(&slice->members);
		slice->is_member = new_zeroed_array(bool, forest->count);
	}
	else
		slice->members = (NodeSet){slice->by_rank, forest->count, forest->count};
}

void
slice_close(Slice *slice)
{
	const Forest *forest = slice->forest;
	NodeSet *members = &slice->members;

	for (Size i = 0; i < members->count; i++)
	{
		const int32 *parents;
		int count = forest_parents(forest, members->nodes[i], &parents);

		CHECK_FOR_INTERRUPTS();
		for (int nth = 0; nth < count; nth++)
			slice_add(slice, parents[nth]);
	}

	if (members->count > forest->count / SPARSE_SHARE)
	{
		for (Size rank = 0, found = 0; found < members->count; rank++)
		{
			members->nodes[found] = slice->by_rank[rank];
			found += slice->is_member[slice->by_rank[rank]];
		}
		return;
	}

	for (Size i = 0; forest->rank != NULL && i < members->count; i++)
		members->nodes[i] = forest->rank[members->nodes[i]];
	nodeset_sort(members);
	for (Size i = 0; forest->rank != NULL && i < members->count; i++)
		members->nodes[i] = slice->by_rank[members->nodes[i]];
}

void
slice_clear(Slice *slice)
{
	for (Size i = 0; i < slice->members.count; i++)
		slice->is_member[slice->members.nodes[i]] = false;
	slice->members.count = 0;
}
