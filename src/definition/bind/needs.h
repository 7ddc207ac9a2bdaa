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
} Need;

/* Returns a Need for each use of a field. */
extern List *definition_needs(const Definition *definition);

#endif
