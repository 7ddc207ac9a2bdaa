/* Datasets: plain tables that a definition creates, and refills without blocking their readers. */
#ifndef HIERROLL_DEFINITION_EXEC_DATASET_H
#define HIERROLL_DEFINITION_EXEC_DATASET_H

#include "definition/bind/bind.h"
#include "registry/object.h"

/* The statements that refill it from the select, for display. */
extern char *dataset_sql(const RangeVar *name, const Select *rows);

/* Creates or adapts the table, and replaces its rows by the select's, whose store it ends. */
extern uint64 dataset_fill(const StoredObject *definition, const RangeVar *name, Select *rows);

/* Takes over the owner's table of that name as the dataset, if there is one that it may take. */
extern void dataset_adopt(const Definition *definition, const RangeVar *name, const Select *rows);

#endif
