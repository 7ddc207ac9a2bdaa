#include "postgres.h"

#include "utils/memutils.h"

#include "functions/trail.h"
#include "pg/compat.h"
#include "pg/memory.h"

#define INITIAL_SIZE 1024

Trail
trail_create(bool root_first)
{
	Trail trail = {root_first, palloc(INITIAL_SIZE), INITIAL_SIZE};

	reserve_array(trail.lengths, trail.length_capacity, 1);
	trail.lengths[0] = 0;
	return trail;
}

static void
grow(Trail *trail, Size kept, Size needed)
{
	Size old_capacity = trail->capacity;

	if (needed > MaxAllocSize / 2)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a node's list of ancestors is too long"),
				errdetail("It can hold at most 512 MB."),
				errhint("Use shorter ids, or hierroll.ancestry."));

	/* The back must stay aligned, as the pieces are. */
	reserve_array(trail->bytes, trail->capacity, MAXALIGN(needed));
	if (!trail->root_first)
		memmove(trail_range(trail, 0, kept), trail->bytes + old_capacity - kept, kept);
}

char *
trail_replace(Trail *trail, int32 level, Size size)
{
	Size kept = trail->lengths[level];

	if (unlikely(kept + size > trail->capacity))
		grow(trail, kept, kept + size);
	reserve_array(trail->lengths, trail->length_capacity, level + 2);
	trail->lengths[level + 1] = kept + size;
	return trail_piece(trail, level);
}

struct varlena *
trail_copy(const Trail *trail, int32 levels, Size header_size)
{
	Size length = trail->lengths[levels];
	char *copy = palloc(header_size + length);

	SET_VARSIZE(copy, header_size + length);
	memcpy(copy + header_size, trail_range(trail, 0, length), length);
	return (struct varlena *) copy;
}
