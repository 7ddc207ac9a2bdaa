/* The objects and fields that a definition reads and writes, whether or not they exist. */
#ifndef HIERROLL_DEFINITION_BIND_NEEDS_H
#define HIERROLL_DEFINITION_BIND_NEEDS_H

#include "definition/stored_definition.h"

typedef struct Need
{
	const char *role; /* "read" or "write" */
	FoundTable table;
	const char *field;		   /* NULL for a whole dataset */
	const FoundColumn *column; /* NULL if it was not found */
	ValueType type;
} Need;

typedef void (*NeedVisitor)(const Need *need, void *argument);

/* Once for each use of a field. The visitor may be NULL. */
extern void visit_needs(const Definition *definition, NeedVisitor visitor, void *argument);

#endif
