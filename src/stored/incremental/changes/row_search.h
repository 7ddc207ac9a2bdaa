/* Looks through a source for a row that only C can recognise. */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGES_ROW_SEARCH_H
#define HIERROLL_STORED_INCREMENTAL_CHANGES_ROW_SEARCH_H

#include "argument/argument.h"

/* Gets the row as a RowHandler does. */
typedef bool (*RowTest)(const TupleTableSlot *row, void *argument);

/* The filter may be NULL. The test gets the values of `columns`, which is a list of SqlExpr. */
extern bool scope_has_row(const Scope *scope, const SqlExpr *filter, const List *columns,
						  RowTest test, void *argument);

#endif
