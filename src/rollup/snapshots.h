/*
 * For over_time => 'latest'. A snapshot is the rows that have one key of latest_per and one time.
 * Only the last of each key and period counts, until that key has another.
 */
#ifndef HIERROLL_ROLLUP_SNAPSHOTS_H
#define HIERROLL_ROLLUP_SNAPSHOTS_H

#include "argument/measure.h"
#include "forest/keymap.h"
#include "hierarchy/links.h"

#define NO_SNAPSHOT NO_KEY

typedef struct FactSnapshot
{
	Moment time;
	PeriodRange periods; /* those that it counts in */
} FactSnapshot;

typedef struct Snapshots
{
	KeyMap *keys;	 /* NULL without latest_per */
	KeyMap *numbers; /* by key and period */
	FactSnapshot *list;
	Size capacity;
	KeyList batch_keys; /* the caller adds each row's, unless there are no keys */
	KeyList batch_words;
} Snapshots;

extern Snapshots *snapshots_create(const List *latest_per);

/* These two take a batch of rows, and end it. The first is for the pass that finds snapshots. */
extern void snapshots_note(Snapshots *snapshots, const Moment *times, const Period *periods,
						   int count);
extern void snapshots_find(Snapshots *snapshots, const Moment *times, const Period *periods,
						   int count, int32 *found);

/* Comes between the two passes. */
extern void snapshots_settle(Snapshots *snapshots);

#endif
