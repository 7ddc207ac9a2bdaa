/* The hash table behind a KeyMap, with its batched lookups and inserts. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "forest/keymap.h"

#define SLOTS_PER_LINE 4
#define LINE_SIZE (SLOTS_PER_LINE * sizeof(KeySlot))
#define BATCH 512
#define STRIDE 24
#define MIN_SLOTS 64
#define MAX_KEYS (PG_INT32_MAX / 2)

/*
 * A probe starts at a cache line, and seldom leaves it. Lines lie in the order of their hashes, so
 * growing the table writes it from front to back.
 */
static inline KeySlot *
home_line(const KeyMap *map, uint32 hash)
{
	return &map->slots[TYPEALIGN_DOWN(SLOTS_PER_LINE, (uint64) hash * map->size >> 32)];
}

static inline KeySlot *
next_slot(const KeyMap *map, KeySlot *slot)
{
	return slot + 1 == map->slots + map->size ? map->slots : slot + 1;
}

/* Replaces the table by an empty one with at least that many slots. */
static void
allocate_slots(KeyMap *map, Size size)
{
	map->size = TYPEALIGN(SLOTS_PER_LINE, size);
	map->allocation = new_zeroed_array(KeySlot, map->size + SLOTS_PER_LINE);
	map->slots = (KeySlot *) TYPEALIGN(LINE_SIZE, map->allocation);
}

static void
allocate_slots_for(KeyMap *map, const KeyList *keys)
{
	allocate_slots(map, 2 * Min(keys->count, MAX_KEYS) + MIN_SLOTS);
}

static KeyMap *
create_without_table(const KeyLayout *layout, Size expected)
{
	KeyMap *map = palloc0(sizeof(KeyMap));

	key_list_init(&map->keys, layout);
	reserve_array(map->keys.entries, map->keys.capacity, expected);
	return map;
}

KeyMap *
keymap_create(const KeyLayout *layout)
{
	KeyMap *map = create_without_table(layout, 0);

	allocate_slots(map, MIN_SLOTS);
	return map;
}

KeyMap *
keymap_create_for(const KeyList *like)
{
	KeyMap *map = create_without_table(like->layout, like->count);

	reserve_array(map->keys.images, map->keys.image_capacity, like->image_words);
	allocate_slots_for(map, like);
	return map;
}

void
keymap_drop_table(KeyMap *map)
{
	if (map->packed != NULL)
		packedmap_free(map->packed);
	else
		pfree(map->allocation);
	*map = (KeyMap){map->keys};
}

void
keymap_free(KeyMap *map)
{
	keymap_drop_table(map);
	key_list_free(&map->keys);
	pfree(map);
}

static void
make_room(KeyMap *map, Size count)
{
	void *old_allocation = map->allocation;
	const KeySlot *old_slots = map->slots;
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
	allocate_slots(map, Min(Max(2 * old_size, 2 * count), (Size) 2 * MAX_KEYS));
	MemoryContextSwitchTo(caller);

	for (Size i = 0; i < old_size; i++)
	{
		KeySlot *slot;

		CHECK_FOR_INTERRUPTS();
		if (old_slots[i].number == 0)
			continue;
		for (slot = home_line(map, old_slots[i].hash); slot->number != 0;)
			slot = next_slot(map, slot);
		*slot = old_slots[i];
	}
	pfree(old_allocation);
}

/*
 * The slot in the key's home line that most likely holds it, found without a branch: a
 * mispredicted one would cost as much as the rest of the lookup.
 */
static pg_attribute_always_inline KeySlot *
likely_slot(const KeyMap *map, uint32 hash)
{
	KeySlot *line = home_line(map, hash);
	int place = 0;

	for (int i = 1; i < SLOTS_PER_LINE; i++)
		place |= i & -(line[i].hash == hash);
	return line + place;
}

static pg_attribute_always_inline bool
slot_holds(const KeyMap *map, const KeySlot *slot, const KeyLayout *layout, Key key, uint32 hash,
		   bool is_word)
{
	if (is_word)
		return slot->entry == key.words[0];
	return slot->hash == hash && key_equal(layout, key, map->keys.images + slot->entry);
}

/* The key's slot, or the empty one where it belongs. `guess` is tried first. */
static pg_attribute_always_inline KeySlot *
find_slot(const KeyMap *map, KeySlot *guess, const KeyLayout *layout, Key key, uint32 hash,
		  bool is_word)
{
	KeySlot *slot;

	if (likely(guess->number != 0 && slot_holds(map, guess, layout, key, hash, is_word)))
		return guess;
	slot = home_line(map, hash);
	while (slot->number != 0 && !slot_holds(map, slot, layout, key, hash, is_word))
		slot = next_slot(map, slot);
	return slot;
}

/* Adds a key that lies in the list's own arrays, at or after the place where it belongs. */
static inline void
keep_in_place(KeyList *list, Key key, bool is_word)
{
	list->entries[list->count++] = is_word ? key.words[0] : list->image_words;
	if (is_word)
		return;
	if (key.words != list->images + list->image_words)
		memmove(list->images + list->image_words, key.words, key.length * sizeof(uint64));
	list->image_words += key.length;
}

/*
 * Each key passes three stages, a stride apart: its line is fetched, then its image, and then it is
 * looked up. It is compiled for each pair of constants. `growing` is the map, or NULL to add none.
 */
static pg_attribute_always_inline void
find_batch(const KeyMap *map, KeyMap *growing, const KeyList *keys, Size first, int count,
		   int32 *numbers, bool is_word)
{
	const KeyLayout *layout = keys->layout;
	int lead = is_word ? STRIDE : 2 * STRIDE;
	uint32 hashes[BATCH];
	Key wanted[BATCH];
	KeySlot *guesses[BATCH];

	for (int i = 0; i < count; i++)
	{
		wanted[i] = is_word ? (Key){&keys->entries[first + i], 1} : key_at(keys, first + i);
		hashes[i] = is_word ? word_hash(*wanted[i].words) : key_hash(layout, wanted[i]);
	}

	for (int i = -lead; i < count; i++)
	{
		KeySlot *slot;

		if (i + lead < count)
			prefetch(home_line(map, hashes[i + lead]));
		if (!is_word && i + STRIDE >= 0 && i + STRIDE < count)
		{
			slot = guesses[i + STRIDE] = likely_slot(map, hashes[i + STRIDE]);
			prefetch(map->keys.images + slot->entry);
			prefetch(map->keys.images + slot->entry + wanted[i + STRIDE].length - 1);
		}
		if (i < 0)
			continue;

		slot = find_slot(map, is_word ? likely_slot(map, hashes[i]) : guesses[i], layout, wanted[i],
						 hashes[i], is_word);
		if (growing != NULL && slot->number == 0)
		{
			if (keys->entries == growing->keys.entries)
				keep_in_place(&growing->keys, wanted[i], is_word);
			else
				key_list_add(&growing->keys, wanted[i]);
			*slot = (KeySlot){map->keys.entries[map->keys.count - 1], hashes[i], map->keys.count};
		}
		numbers[first + i] = slot->number - 1;
	}
}

static pg_attribute_always_inline void
find_all(const KeyMap *map, KeyMap *growing, const KeyList *keys, int32 *numbers)
{
	for (Size first = 0; first < keys->count; first += BATCH)
	{
		int count = Min(BATCH, keys->count - first);

		CHECK_FOR_INTERRUPTS();
		if (growing != NULL)
			make_room(growing, map->keys.count + count);
		if (keys->layout->is_word)
			find_batch(map, growing, keys, first, count, numbers, true);
		else
			find_batch(map, growing, keys, first, count, numbers, false);
	}
}

void
keymap_intern(KeyMap *map, const KeyList *keys, int32 *numbers)
{
	Assert(map->packed == NULL);
	find_all(map, map, keys, numbers);
}

void
keymap_lookup(const KeyMap *map, const KeyList *keys, int32 *numbers)
{
	if (map->packed != NULL)
		packedmap_lookup(map->packed, keys->entries, keys->count, numbers);
	else
		find_all(map, NULL, keys, numbers);
}

KeyMap *
keymap_of(const KeyList *keys, int32 *numbers)
{
	KeyMap *map = create_without_table(keys->layout, keys->count);

	map->packed = packedmap_create(keys, &map->keys, numbers);
	if (map->packed == NULL)
	{
		allocate_slots_for(map, keys);
		keymap_intern(map, keys, numbers);
	}
	return map;
}

KeyMap *
keymap_adopt(const KeyList *keys, int32 *numbers)
{
	KeyMap *map = palloc0(sizeof(KeyMap));

	map->keys = *keys;
	key_list_clear(&map->keys);
	allocate_slots_for(map, keys);
	keymap_intern(map, keys, numbers);
	return map;
}

void
keymap_renumber(KeyMap *map, const int32 *renumbered)
{
	if (map->packed != NULL)
		packedmap_renumber(map->packed, renumbered);
	if (map->keys.count == 0)
		return;
	for (Size i = 0; i < map->size; i++)
	{
		CHECK_FOR_INTERRUPTS();
		map->slots[i].number = renumber_stored(map->slots[i].number, renumbered);
	}
}

void
keymap_send(const KeyMap *map, Spool *spool)
{
	packedmap_send(map->packed, spool);
	if (map->packed != NULL)
		return;
	spool_write(spool, &map->size, sizeof(map->size));
	spool_write(spool, map->slots, map->size * sizeof(KeySlot));
	spool_write_array(spool, map->keys.images, map->keys.image_words, sizeof(uint64));
}

KeyMap *
keymap_receive(const KeyLayout *layout, Spool *spool)
{
	KeyMap *map = palloc0(sizeof(KeyMap));

	map->keys.layout = layout;
	map->packed = packedmap_receive(spool);
	if (map->packed != NULL)
		return map;
	spool_read(spool, &map->size, sizeof(map->size));
	allocate_slots(map, map->size);
	spool_read(spool, map->slots, map->size * sizeof(KeySlot));
	map->keys.images = spool_read_array(spool, NULL, sizeof(uint64));
	return map;
}
