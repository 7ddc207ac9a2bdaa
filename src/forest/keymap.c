#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "forest/keymap.h"

#define BATCH 256
#define MIN_SLOTS 64
#define MAX_KEYS (PG_INT32_MAX / 2)

/* Slots lie in the order of their hashes, so growing the table writes it from front to back. */
static inline KeySlot *
home_slot(const KeyMap *map, uint32 hash)
{
	return &map->slots[(uint64) hash * map->size >> 32];
}

static inline KeySlot *
next_slot(const KeyMap *map, KeySlot *slot)
{
	return slot + 1 == map->slots + map->size ? map->slots : slot + 1;
}

KeyMap *
keymap_create(const KeyLayout *layout, Size expected)
{
	KeyMap *map = palloc(sizeof(KeyMap));

	key_list_init(&map->keys, layout);
	reserve_array(map->keys.entries, map->keys.capacity, expected);
	map->size = 2 * Min(expected, MAX_KEYS) + MIN_SLOTS;
	map->slots = new_zeroed_array(KeySlot, map->size);
	return map;
}

void
keymap_free(KeyMap *map)
{
	key_list_free(&map->keys);
	pfree(map->slots);
	pfree(map);
}

void
keymap_drop_table(KeyMap *map)
{
	pfree(map->slots);
	map->slots = NULL;
}

static void
make_room(KeyMap *map, Size count)
{
	KeySlot *old_slots = map->slots;
	Size old_size = map->size;
	MemoryContext caller;

	if (count * 8 <= map->size * 5)
		return;
	if (count > MAX_KEYS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("too many distinct keys"),
				errdetail("At most %d nodes, edges, or pairs of node and group are supported.",
						  MAX_KEYS),
				errhint("Split the work with a filter."));

	caller = MemoryContextSwitchTo(GetMemoryChunkContext(map));
	map->size = Min(Max(2 * old_size, 2 * count), (Size) 2 * MAX_KEYS);
	map->slots = new_zeroed_array(KeySlot, map->size);
	MemoryContextSwitchTo(caller);

	for (Size i = 0; i < old_size; i++)
	{
		KeySlot *slot;

		CHECK_FOR_INTERRUPTS();
		if (old_slots[i].number == 0)
			continue;
		for (slot = home_slot(map, old_slots[i].hash); slot->number != 0;)
			slot = next_slot(map, slot);
		*slot = old_slots[i];
	}
	pfree(old_slots);
}

static pg_attribute_always_inline void
prefetch_batch(const KeyMap *map, const KeyList *keys, Size first, int count, uint32 *hashes,
			   bool is_word)
{
	for (int i = 0; i < count; i++)
	{
		hashes[i] = is_word ? hash_finish(hash_step(0, keys->entries[first + i]))
							: key_hash(keys->layout, key_at(keys, first + i));

		/* A probe that starts late in a cache line often ends in the next. */
		__builtin_prefetch(home_slot(map, hashes[i]));
		__builtin_prefetch(home_slot(map, hashes[i]) + 1);
	}
	if (is_word)
		return;

	for (int i = 0; i < count; i++)
	{
		KeySlot *slot = home_slot(map, hashes[i]);

		while (slot->number != 0 && slot->hash != hashes[i])
			slot = next_slot(map, slot);
		__builtin_prefetch(map->keys.images + slot->entry);
		__builtin_prefetch(map->keys.images + slot->entry + 2);
	}
}

/* The key's slot, or the empty one where it belongs. */
static pg_attribute_always_inline KeySlot *
find_slot(const KeyMap *map, const KeyList *keys, Size i, uint32 hash, bool is_word)
{
	KeySlot *slot = home_slot(map, hash);

	while (slot->number != 0 &&
		   !(is_word ? slot->entry == keys->entries[i]
					 : slot->hash == hash && key_equal(keys->layout, key_at(keys, i),
													   map->keys.images + slot->entry)))
		slot = next_slot(map, slot);
	return slot;
}

/* Compiled once for each pair of constants. `growing` is the map itself, or NULL to add nothing. */
static pg_attribute_always_inline void
find_all(const KeyMap *map, KeyMap *growing, const KeyList *keys, int32 *numbers, bool is_word)
{
	uint32 hashes[BATCH];

	for (Size first = 0; first < keys->count; first += BATCH)
	{
		int count = Min(BATCH, keys->count - first);

		CHECK_FOR_INTERRUPTS();
		if (growing != NULL)
			make_room(growing, map->keys.count + count);
		prefetch_batch(map, keys, first, count, hashes, is_word);
		for (int i = 0; i < count; i++)
		{
			KeySlot *slot = find_slot(map, keys, first + i, hashes[i], is_word);

			if (growing != NULL && slot->number == 0)
			{
				key_list_add(&growing->keys, key_at(keys, first + i));
				*slot =
					(KeySlot){map->keys.entries[map->keys.count - 1], hashes[i], map->keys.count};
			}
			numbers[first + i] = slot->number - 1;
		}
	}
}

void
keymap_intern(KeyMap *map, const KeyList *keys, int32 *numbers)
{
	if (keys->layout->is_word)
		find_all(map, map, keys, numbers, true);
	else
		find_all(map, map, keys, numbers, false);
}

void
keymap_lookup(const KeyMap *map, const KeyList *keys, int32 *numbers)
{
	if (keys->layout->is_word)
		find_all(map, NULL, keys, numbers, true);
	else
		find_all(map, NULL, keys, numbers, false);
}

void
keymap_renumber(KeyMap *map, const int32 *renumbered)
{
	if (map->keys.count == 0)
		return;

	/* Without a branch, since half the slots are empty at random. */
	for (Size i = 0; i < map->size; i++)
	{
		int32 used = map->slots[i].number != 0;

		CHECK_FOR_INTERRUPTS();
		map->slots[i].number = (renumbered[map->slots[i].number - used] + 1) & -used;
	}
}

void
keymap_send(const KeyMap *map, Spool *spool)
{
	spool_write_array(spool, map->slots, map->size, sizeof(KeySlot));
	spool_write_array(spool, map->keys.images, map->keys.image_words, sizeof(uint64));
}

KeyMap *
keymap_receive(const KeyLayout *layout, Spool *spool)
{
	KeyMap *map = palloc0(sizeof(KeyMap));

	map->keys.layout = layout;
	map->slots = spool_read_array(spool, &map->size, sizeof(KeySlot));
	map->keys.images = spool_read_array(spool, NULL, sizeof(uint64));
	return map;
}
