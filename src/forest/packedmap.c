/* The compact hash table for integer keys that lie close together. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/packedmap.h"

#define KEYS_PER_LINE 8
#define LOOKAHEAD 32

typedef uint32 Lanes __attribute__((vector_size(16)));

/* One cache line. It fills from its start, and a key that finds it full goes to the next. */
typedef union Line
{
	struct
	{
		uint32 offsets[KEYS_PER_LINE]; /* from the lowest key */
		uint32 numbers[KEYS_PER_LINE]; /* plus one, so that zero is an empty place */
	} at;
	Lanes lanes[4];
} Line;

struct PackedMap
{
	uint64 lowest;
	Size count;
	Line *lines;
	void *allocation;
};

static void
allocate_lines(PackedMap *map)
{
	map->allocation = new_zeroed_array(Line, map->count + 1);
	map->lines = (Line *) TYPEALIGN(sizeof(Line), map->allocation);
}

static inline Line *
home_line(const PackedMap *map, uint64 key)
{
	return &map->lines[word_hash(key) * map->count >> 32];
}

static inline Line *
next_line(const PackedMap *map, Line *line)
{
	return line + 1 == map->lines + map->count ? map->lines : line + 1;
}

static inline bool
is_full(const Line *line)
{
	return line->at.numbers[KEYS_PER_LINE - 1] != 0;
}

static inline int
count_used(const Line *line)
{
	Lanes empty = (Lanes) (line->lanes[2] == 0) + (Lanes) (line->lanes[3] == 0); /* each adds -1 */

	return KEYS_PER_LINE + (int32) (empty[0] + empty[1] + empty[2] + empty[3]);
}

static inline uint32
find_in_line(const Line *line, uint32 offset)
{
	Lanes found = ((Lanes) (line->lanes[0] == offset) & line->lanes[2]) |
				  ((Lanes) (line->lanes[1] == offset) & line->lanes[3]);

	return found[0] | found[1] | found[2] | found[3];
}

PackedMap *
packedmap_create(const KeyList *keys, KeyList *distinct, int32 *numbers)
{
	int64 lowest = PG_INT64_MAX;
	int64 highest = PG_INT64_MIN;
	PackedMap *map;

	if (!keys->layout->is_word || keys->count == 0)
		return NULL;
	for (Size i = 0; i < keys->count; i++)
	{
		lowest = Min(lowest, (int64) keys->entries[i]);
		highest = Max(highest, (int64) keys->entries[i]);
	}
	if ((uint64) highest - (uint64) lowest > PG_UINT32_MAX)
		return NULL;

	map = palloc(sizeof(PackedMap));
	map->lowest = lowest;
	map->count = 2 * keys->count / KEYS_PER_LINE + 1;
	allocate_lines(map);
	for (Size i = 0; i < keys->count; i++)
	{
		Line *line = home_line(map, keys->entries[i]);
		uint32 offset = keys->entries[i] - map->lowest;
		uint32 found;

		CHECK_FOR_INTERRUPTS();
		if (i + LOOKAHEAD < keys->count)
			prefetch(home_line(map, keys->entries[i + LOOKAHEAD]));
		while ((found = find_in_line(line, offset)) == 0 && is_full(line))
			line = next_line(map, line);
		if (found == 0)
		{
			int used = count_used(line);

			key_list_add_word(distinct, keys->entries[i]);
			line->at.offsets[used] = offset;
			line->at.numbers[used] = found = distinct->count;
		}
		numbers[i] = found - 1;
	}
	return map;
}

void
packedmap_free(PackedMap *map)
{
	pfree(map->allocation);
	pfree(map);
}

void
packedmap_renumber(PackedMap *map, const int32 *renumbered)
{
	for (Line *line = map->lines; line < map->lines + map->count; line++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int place = 0; place < KEYS_PER_LINE; place++)
			line->at.numbers[place] = renumber_stored(line->at.numbers[place], renumbered);
	}
}

void
packedmap_lookup(const PackedMap *shared, const uint64 *keys, Size count, int32 *numbers)
{
	const PackedMap map = *shared; /* so that it stays in registers */
	Line *ahead[LOOKAHEAD];

	for (Size i = 0; i < Min(count, LOOKAHEAD); i++)
		prefetch(ahead[i] = home_line(&map, keys[i]));
	for (Size i = 0; i < count; i++)
	{
		uint64 offset = keys[i] - map.lowest;
		Line *line = ahead[i % LOOKAHEAD];
		uint32 found;

		CHECK_FOR_INTERRUPTS();
		if (i + LOOKAHEAD < count)
			prefetch(ahead[i % LOOKAHEAD] = home_line(&map, keys[i + LOOKAHEAD]));
		while ((found = find_in_line(line, offset)) == 0 && is_full(line))
			line = next_line(&map, line);
		numbers[i] = offset > PG_UINT32_MAX ? -1 : (int32) (found - 1);
	}
}

void
packedmap_send(const PackedMap *map, Spool *spool)
{
	spool_write_array(spool, map, map != NULL, sizeof(PackedMap));
	if (map != NULL)
		spool_write(spool, map->lines, map->count * sizeof(Line));
}

PackedMap *
packedmap_receive(Spool *spool)
{
	PackedMap *map = spool_read_array(spool, NULL, sizeof(PackedMap));

	if (map == NULL)
		return NULL;
	allocate_lines(map);
	spool_read(spool, map->lines, map->count * sizeof(Line));
	return map;
}
