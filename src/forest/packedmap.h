/*
 * A map for integer keys that lie within 2^32 of each other, as nearly all ids do. It is
 * half the size of a KeyMap's table, and a lookup is one cache line and a few vector instructions.
 */
#ifndef HIERROLL_FOREST_PACKEDMAP_H
#define HIERROLL_FOREST_PACKEDMAP_H

#include "forest/keys.h"
#include "pg/spool.h"

typedef struct PackedMap PackedMap;

/*
 * Adds each new key to `distinct`, and gives each key its position there. No more can be added
 * later. Returns NULL, having done nothing, if the keys are not of that kind.
 */
extern PackedMap *packedmap_create(const KeyList *keys, KeyList *distinct, int32 *numbers);
extern void packedmap_free(PackedMap *map);

/* Makes lookups give renumbered[n], anything but -1, in place of n. */
extern void packedmap_renumber(PackedMap *map, const int32 *renumbered);

/* Gives -1 for a key that is not there. */
extern void packedmap_lookup(const PackedMap *map, const uint64 *keys, Size count, int32 *numbers);

/* The map may be NULL. */
extern void packedmap_send(const PackedMap *map, Spool *spool);
extern PackedMap *packedmap_receive(Spool *spool);

/*
 * Renumbers what a slot of either map stores: a number plus one, or zero if it is empty. It does
 * not branch, because about half of the slots are empty, at random.
 */
static inline int32
renumber_stored(int32 stored, const int32 *renumbered)
{
	int32 used = stored != 0;

	return (renumbered[stored - used] + 1) & -used;
}

#endif
