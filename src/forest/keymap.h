/*
 * Keys to dense numbers.
 *
 * The table is far larger than the processor's cache, so it is asked in batches, and slots are
 * fetched well before they are read. That is why this is not simplehash, and it holds no pointers
 * so that a parallel worker can take a copy.
 */
#ifndef HIERROLL_FOREST_KEYMAP_H
#define HIERROLL_FOREST_KEYMAP_H

#include "forest/keys.h"
#include "forest/packedmap.h"

#define NO_KEY (-1)

typedef struct KeySlot
{
	uint64 entry; /* as in KeyList */
	uint32 hash;
	int32 number; /* plus one, so that zero is an empty slot */
} KeySlot;

typedef struct KeyMap
{
	KeyList keys; /* in the order of their first arrival */
	Size size;
	KeySlot *slots; /* aligned to a cache line */
	void *allocation;
	PackedMap *packed; /* in place of the slots, in some maps that cannot grow */
} KeyMap;

/* An empty map, for keymap_intern. */
extern KeyMap *keymap_create(const KeyLayout *layout);

/* The same, with room for as many keys as the list has. */
extern KeyMap *keymap_create_for(const KeyList *like);

/* A map of just these keys, which gives each its position in map->keys. No more can be added. */
extern KeyMap *keymap_of(const KeyList *keys, int32 *numbers);

/* Like keymap_of, but it takes over the list's arrays rather than copy them, and can grow. */
extern KeyMap *keymap_adopt(const KeyList *keys, int32 *numbers);
extern void keymap_free(KeyMap *map);

/* Frees all but map->keys. */
extern void keymap_drop_table(KeyMap *map);

/* Gives each key its position in map->keys, adding those that are new. */
extern void keymap_intern(KeyMap *map, const KeyList *keys, int32 *numbers);

/* Gives each key's number, or NO_KEY. */
extern void keymap_lookup(const KeyMap *map, const KeyList *keys, int32 *numbers);

/* Makes lookups give renumbered[n], which is not NO_KEY, for n. No keys may be added after. */
extern void keymap_renumber(KeyMap *map, const int32 *renumbered);

/* The copy serves lookups only. */
extern void keymap_send(const KeyMap *map, Spool *spool);
extern KeyMap *keymap_receive(const KeyLayout *layout, Spool *spool);

#endif
