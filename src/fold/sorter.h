/*
 * Brings rows with equal keys together, within work_mem. It sorts by hash, since a key's type
 * need not have an order.
 */
#ifndef HIERROLL_FOLD_SORTER_H
#define HIERROLL_FOLD_SORTER_H

#include "forest/keys.h"

typedef struct Sorter Sorter;

typedef struct KeyedRow
{
	Key key;
	Key value; /* of no length if there is none */
	const int32 *nodes;
	int32 node_count;
	int32 group;
} KeyedRow;

/* Gets all the rows of one key, which last for that call only, and then NULL. */
typedef void (*RunHandler)(const KeyedRow *row, void *argument);

/* With by_group, rows of different groups never count as having the same key. */
extern Sorter *sorter_create(const KeyLayout *layout, bool by_group);
extern void sorter_add(Sorter *sorter, const KeyedRow *row);

/* Ends the sorter. */
extern void sorter_drain(Sorter *sorter, const char *phase, RunHandler handler, void *argument);

#endif
