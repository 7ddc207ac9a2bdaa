/* A fold takes facts, and gives a row for each node or for each pair of node and group. */
#ifndef HIERROLL_FOLD_FOLD_H
#define HIERROLL_FOLD_FOLD_H

#include "fold/aggregate.h"
#include "fold/fact.h"
#include "fold/sorter.h"
#include "forest/forest.h"
#include "forest/nodeset.h"

#define ANY_SCALE (-1)
#define NO_GROUP (-1)

typedef struct Fold Fold;

/* `scale` is that of all values, or ANY_SCALE. Only count_distinct needs the values' layout. */
extern Fold *fold_create(const Forest *forest, Aggregate aggregate, bool grouped, int scale,
						 const KeyLayout *values);

/* Facts without nodes are passed over. These two must run in the context that made the fold. */
extern void fold_add(Fold *fold, const Fact *facts, int count);
extern void fold_add_distinct(Fold *fold, const Fact *fact, Key value);

/*
 * Keeps a fact that is added below a node from counting there and above, in a sum or a count. With
 * weights, its amount must be what arrives at that node.
 */
extern void fold_take_back(Fold *fold, const Fact *fact, int32 node, bool is_weighted);

/* Where fold_add_distinct keeps its facts; NULL unless the aggregate is count_distinct. */
extern Sorter *fold_sorter(const Fold *fold);

/* Moves one fold's facts, but for those in its sorter, into another over the same forest. */
extern void fold_send(Fold *fold, Spool *spool);
extern void fold_receive(Fold *fold, Spool *spool, const int32 *groups);

/* Ends the facts, so that rows can be read. `weights` is NULL, or has a numeric for each edge. */
extern void fold_finish(Fold *fold, int32 group_count, const Datum *weights);

/* The largest scale among the values, which sums are shown with. */
extern int fold_scale(const Fold *fold);

/* Groups come in the order of their numbers. Values are allocated in the current context. */
extern bool fold_next(Fold *fold, RollupRow *row);

/*
 * In place of fold_next, these two sweep several groups over the same nodes. The first returns the
 * nodes that any of them has a row for. Each is then opened once. Any of them may be NO_GROUP.
 */
extern const NodeSet *fold_gather(Fold *fold, const int32 *groups, int32 count);
extern void fold_open_gathered(Fold *fold, int32 group);

/* Any node's row in the open group, or in a fold without groups. */
extern void fold_row(const Fold *fold, int32 node, RollupRow *row);

#endif
