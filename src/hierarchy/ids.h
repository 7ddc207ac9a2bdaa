/* The nodes' ids. Here nodes are numbered in the order of reading. */
#ifndef HIERROLL_HIERARCHY_IDS_H
#define HIERROLL_HIERARCHY_IDS_H

#include "argument/shape.h"
#include "forest/keymap.h"
#include "hierarchy/key_table.h"
#include "pg/cast.h"

typedef struct NodeIds
{
	MemoryContext context;
	const Shape *shape;
	KeyColumn *column;
	KeyMap *by_key;
	TextCast *cast;			/* for the shown id, less any domain */
	int32 *first_row;		/* NULL if each row is a node */
	KeyColumn *path_values; /* where the id is the path, what `column` is made from */

	/* NULL unless ids are shown in another form than they are compared in. */
	KeyColumn *shown;
	KeyMap *by_shown; /* made when first needed */
	KeyList probe;

	KeyList in_preorder; /* the shown ids, by the forest's numbers */
} NodeIds;

extern NodeIds *ids_select(const Shape *shape, KeyTable *nodes);

/* Returns each row's node, or NO_KEY for a NULL id. The table must have been read. */
extern int32 *ids_assign(NodeIds *ids);

/* Fills in_preorder, and makes by_key give the forest's numbers. */
extern void ids_renumber(NodeIds *ids, const int32 *renumbered, const int32 *read_as);

/* Returns the forest's number for a shown id, or NO_KEY. Call it after ids_renumber. */
extern int32 ids_find(NodeIds *ids, Datum id);

/* Returns a node's id as text, for messages. */
extern char *ids_text(const NodeIds *ids, int32 node);

static inline int32
ids_count(const NodeIds *ids)
{
	return ids->by_key->keys.count;
}

static inline int32
ids_first_row(const NodeIds *ids, int32 node)
{
	return ids->first_row ? ids->first_row[node] : node;
}

#endif
