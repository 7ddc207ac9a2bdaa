/* Takes the rows of a running sequential scan a page at a time. */
#ifndef HIERROLL_PG_PAGE_READER_H
#define HIERROLL_PG_PAGE_READER_H

#include "nodes/execnodes.h"

#include "pg/row_batch.h"

typedef struct PageReader PageReader;

/*
 * The caller must be the only one to get the node's rows, and must want them all, in any order.
 * `columns` are expressions over the node's output, as a parent node would have them.
 */
extern PageReader *page_reader_create(PlanState *node, const List *columns);

/*
 * Call this after each row of the node has been dealt with. If it returns true, the batch has
 * further rows, which the node will not give. They last until the node is asked for its next.
 */
extern bool page_reader_take_rest(PageReader *reader, RowBatch *rows);

#endif
