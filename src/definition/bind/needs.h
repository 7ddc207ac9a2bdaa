/* The objects and fields that a definition reads and writes, whether or not they exist. */
#ifndef HIERROLL_DEFINITION_BIND_NEEDS_H
#define HIERROLL_DEFINITION_BIND_NEEDS_H

#include "definition/bind/bind.h"

typedef struct Need
{
	const char *role; /* "read" or "write" */
	FoundTable table;
	const char *field;		   /* NULL for a whole dataset */
	const FoundColumn *column; /* NULL if it was not found */
	ValueType type;
	bool is_dataset;
	bool is_made_by_run;		/* it is the definition's own dataset, and need not exist */
	const char *copied_dataset; /* a namesake, whose table this one must not be; or NULL */
} Need;

/* Returns a Need for each use of a field. */
extern List *definition_needs(const Definition *definition);

extern bool need_is_missing(const Need *need);

/*
 * If the wanted steps lack more than one table or column, this names them all in one error. Binding
 * says more about a single one. Only a run needs the targets of its writes.
 */
extern void refuse_missing_needs(const Binding *binding, const bool *wanted, bool with_targets);

#endif
