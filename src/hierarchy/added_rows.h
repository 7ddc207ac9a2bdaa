/* Makes up a row for each added node, so that it can be treated as any other. */
#ifndef HIERROLL_HIERARCHY_ADDED_ROWS_H
#define HIERROLL_HIERARCHY_ADDED_ROWS_H

#include "argument/shape.h"
#include "hierarchy/key_table.h"

typedef struct AddedRows AddedRows;

/* `weights` lists the SqlExprs that are 1 in these rows. The ids will come in `id_layout`. */
extern AddedRows *added_rows_begin(const Shape *shape, KeyTable *nodes, const List *weights,
								   const KeyLayout *id_layout);

/* The row has its id wherever that or a part of it is selected, except as an attribute. */
extern void added_rows_add(AddedRows *rows, Key id);

#endif
