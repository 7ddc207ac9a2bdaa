/*
 * Brings rows with equal keys together, within work_mem. It goes by their hashes, since a key's
 * type need not have an order.
 */
#ifndef HIERROLL_FOLD_SORTER_H
#define HIERROLL_FOLD_SORTER_H

#include "fold/keyed_row.h"

typedef struct Sorter Sorter;

/*
 * Gets all the rows of one key, which last for that call only, and then NULL. `is_only` promises
 * that the key has no other row, and that no NULL follows.
 */
typedef void (*RunHandler)(const KeyedRow *row, bool is_only, void *argument);

/*
 * With by_group, rows of different groups never count as having the same key. A row that repeats
 * another in every part may be dropped.
 */
extern Sorter *sorter_create(const KeyLayout *layout, bool by_group);
extern void sorter_add(Sorter *sorter, const KeyedRow *row);

/* These tell a worker's empty sorter where to keep its rows, so that the leader can read them. */
extern void sorter_send_setup(Sorter *sorter, Spool *spool);
extern void sorter_receive_setup(Sorter *sorter, Spool *spool);

/* These hand the rows over. `groups`, which is kept, is NULL or maps the worker's to ours. */
extern void sorter_send(Sorter *sorter, Spool *spool);
extern void sorter_receive(Sorter *sorter, Spool *spool, const int32 *groups);

/* Ends the sorter. */
extern void sorter_drain(Sorter *sorter, const char *phase, RunHandler handler, void *argument);

#endif
