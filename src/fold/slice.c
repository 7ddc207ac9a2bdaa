/* Completes a group's nodes with their ancestors, and puts them in the order for a sweep. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/slice.h"

/* If a slice has more than one node in this many, a pass over the forest beats a sort. */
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

static void
close_in_one_pass(Slice *slice)
{
	const Forest *forest = slice->forest;
	NodeSet *members = &slice->members;
	bool *is_member = slice->is_member;
	Size count = 0;

	for (int32 rank = forest->count; rank-- > 0;)
	{
		int32 node = slice->by_rank[rank];
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		for (int nth = forest_parents(forest, node, &parents); nth-- > 0;)
			is_member[parents[nth]] |= is_member[node];
		count += is_member[node];
	}

	reserve_array(members->nodes, members->capacity, count);
	members->count = count;
	for (Size rank = 0, found = 0; found < count; rank++)
	{
		members->nodes[found] = slice->by_rank[rank];
		found += is_member[slice->by_rank[rank]];
	}
}

static void
sort_by_rank(Slice *slice)
{
	const int32 *rank = slice->forest->rank;
	NodeSet *members = &slice->members;

	if (rank == NULL)
	{
		nodeset_sort(members);
		return;
	}
	for (Size i = 0; i < members->count; i++)
		members->nodes[i] = rank[members->nodes[i]];
	nodeset_sort(members);
	for (Size i = 0; i < members->count; i++)
		members->nodes[i] = slice->by_rank[members->nodes[i]];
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

		if (members->count > forest->count / SPARSE_SHARE)
		{
			close_in_one_pass(slice);
			return;
		}
		CHECK_FOR_INTERRUPTS();
		for (int nth = 0; nth < count; nth++)
			slice_add(slice, parents[nth]);
	}

	sort_by_rank(slice);
}

void
slice_clear(Slice *slice)
{
	Assert(slice->is_member != NULL);
	for (Size i = 0; i < slice->members.count; i++)
		slice->is_member[slice->members.nodes[i]] = false;
	slice->members.count = 0;
}
