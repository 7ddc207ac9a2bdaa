/* A statement is what a row says of its node: the values of some expressions, by their bytes. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODE_STATEMENTS_H
#define HIERROLL_STORED_INCREMENTAL_NODE_STATEMENTS_H

#include "forest/keymap.h"
#include "stored/incremental/net_changes.h"

typedef struct Statements
{
	KeyMap *distinct;
	int64 *counts; /* how many more rows make each now than before */

	/* These are private. */
	KeyList probe;
	Size capacity;
} Statements;

/* Those of the changed rows that pass the node_filter. */
extern Statements *statements_net(const Shape *shape, const Changes *changes,
								  const TableChanges *nodes, const List *expressions);

/* The number of the statement that a row has from that column on, or NO_KEY. */
extern int32 statements_find(Statements *statements, const TupleTableSlot *row, int first);

#endif
