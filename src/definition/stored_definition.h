/* A definition is stored as its document, and read again whenever it is used. */
#ifndef HIERROLL_DEFINITION_STORED_DEFINITION_H
#define HIERROLL_DEFINITION_STORED_DEFINITION_H

#include "fmgr.h"

#include "definition/bind/bind.h"
#include "registry/object.h"

typedef struct Definition
{
	const StoredObject *object;
	Graph *graph;
	TableSearch sources;
	TableSearch targets;
} Definition;

extern Definition *definition_load(const StoredObject *object);

/* The one that a function's first argument names. */
extern Definition *definition_argument(FunctionCallInfo fcinfo);

/* Binds the steps; `values` may be NULL. */
extern Binding *definition_bind(const Definition *definition, BindMode mode, const Doc *values,
								List *steps);

extern Step *definition_step(const Definition *definition, const char *name);

/* NULL for a NULL argument. */
extern const Doc *variables_argument(FunctionCallInfo fcinfo);

#endif
