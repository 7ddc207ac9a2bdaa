/* Makes one fact of all the rows that have the same fact_id. */
#ifndef HIERROLL_ROLLUP_FACT_ID_H
#define HIERROLL_ROLLUP_FACT_ID_H

#include "fold/fact.h"
#include "fold/sorter.h"
#include "forest/nodeset.h"

/* Where each group's rows also cover those of the groups before it in its run. */
typedef struct GroupSequence
{
	int32 *by_rank;
	int32 *rank; /* by group */
	int32 *run;	 /* by rank */
} GroupSequence;

/*
 * Gets a fact with its nodes and group set, once for each group in which its rows have a link. For
 * the first that has no node, `link` is one of its links, as linker_pack_link left it.
 *
 * In a sequence, a fact has the nodes of the earlier groups too. So that it counts once, what was
 * given for the group before comes again in the later one, to be taken back.
 */
typedef void (*MergedFactHandler)(Fact *fact, bool is_taken_back, Key id, Key value,
								  const NodeSet *link, void *argument);

typedef struct FactMerging
{
	const KeyLayout *keys; /* the sorter's */
	const KeyLayout *ids;  /* the same, or just its first parts; for messages */
	const KeyLayout *values;
	const GroupSequence *sequence; /* or NULL */
	MergedFactHandler handler;
	void *argument;
} FactMerging;

/* Drains the sorter. Raises an error if the rows of one fact have different values. */
extern void merge_fact_rows(Sorter *rows, const FactMerging *merging);

#endif
