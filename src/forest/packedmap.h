/*
 * A read-only map for integer keys that lie within 2^32 of each other, as nearly all ids do. It is
 * half the size of a KeyMap's table, and a lookup is one cache line and a few vector instructions.
 */
#ifndef HIERROLL_PACKEDMAP_H
#define HIERROLL_PACKEDMAP_H

#include "forest/keys.h"
#include "pg/spool.h"

typedef struct PackedMap PackedMap;

/* Maps key i to numbers[i], which is not -1. Returns NULL if the keys are not of that kind. */
extern PackedMap *packedmap_create(const KeyList *keys, const int32 *numbers);

/* Gives -1 for a key that is not there. */
extern void packedmap_lookup(const PackedMap *map, const uint64 *keys, Size count, int32 *numbers);

/* The map may be NULL. */
extern void packedmap_send(const PackedMap *map, Spool *spool);
extern PackedMap *packedmap_receive(Spool *spool);

#endif
