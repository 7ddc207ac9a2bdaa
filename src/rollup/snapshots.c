/* Keeps one time for each key and period, so memory does not follow the rows that are replaced. */
#include "postgres.h"

#include "miscadmin.h"

#include "argument/keytype.h"
#include "rollup/period_groups.h"
#include "rollup/snapshots.h"

Snapshots *
snapshots_create(const List *latest_per)
{
	Snapshots *snapshots = palloc0(sizeof(Snapshots));

	if (latest_per != NIL)
	{
		snapshots->keys = keymap_create(layout_for_keys(latest_per, true));
		key_list_init(&snapshots->batch_keys, snapshots->keys->keys.layout);
	}
	snapshots->numbers = keymap_create(&word_layout);
	key_list_init(&snapshots->batch_words, &word_layout);
	reserve_array(snapshots->list, snapshots->capacity, 1);
	return snapshots;
}

static const KeyList *
batch_words(Snapshots *snapshots, const Period *periods, int count)
{
	int32 keys[FACT_BATCH];

	if (snapshots->keys != NULL)
	{
		keymap_intern(snapshots->keys, &snapshots->batch_keys, keys);
		key_list_clear(&snapshots->batch_keys);
	}
	key_list_clear(&snapshots->batch_words);
	for (int row = 0; row < count; row++)
		key_list_add_word(&snapshots->batch_words,
						  pair_word(snapshots->keys ? keys[row] : 0, periods[row]));
	return &snapshots->batch_words;
}

void
snapshots_note(Snapshots *snapshots, const Moment *times, const Period *periods, int count)
{
	int32 known = snapshots->numbers->keys.count;
	int32 numbers[FACT_BATCH];

	keymap_intern(snapshots->numbers, batch_words(snapshots, periods, count), numbers);
	reserve_array(snapshots->list, snapshots->capacity, snapshots->numbers->keys.count);
	for (int row = 0; row < count; row++)
	{
		FactSnapshot *snapshot = &snapshots->list[numbers[row]];

		if (numbers[row] == known)
			snapshots->list[known++] =
				(FactSnapshot){times[row], {periods[row], AFTER_ALL_PERIODS}};
		snapshot->time = Max(snapshot->time, times[row]);
	}
}

void
snapshots_settle(Snapshots *snapshots)
{
	const KeyList *words = &snapshots->numbers->keys;
	int32 *order = order_of_words(words->entries, words->count);

	for (Size i = 1; i < words->count; i++)
		if (pair_first(words->entries[order[i - 1]]) == pair_first(words->entries[order[i]]))
			snapshots->list[order[i - 1]].periods.last =
				snapshots->list[order[i]].periods.first - 1;
	pfree(order);
}

void
snapshots_find(Snapshots *snapshots, const Moment *times, const Period *periods, int count,
			   int32 *found)
{
	keymap_lookup(snapshots->numbers, batch_words(snapshots, periods, count), found);
	for (int row = 0; row < count; row++)
		if (found[row] != NO_SNAPSHOT && snapshots->list[found[row]].time != times[row])
			found[row] = NO_SNAPSHOT;
}
