/* The arguments that the SQL functions of definitions share. */
#ifndef HIERROLL_DEFINITION_DEFINITION_ARGUMENT_H
#define HIERROLL_DEFINITION_DEFINITION_ARGUMENT_H

#include "fmgr.h"

#include "definition/stored_definition.h"

/* Loads the definition that the argument "name" names. */
extern Definition *definition_argument(FunctionCallInfo fcinfo);

/* Finds the step that the argument "node" names. */
extern Step *node_argument(FunctionCallInfo fcinfo, const Definition *definition);

/* These give NULL for a NULL argument, and refuse any other JSON than an object. */
extern char *json_object_argument(FunctionCallInfo fcinfo, const char *name);
extern const Doc *variables_argument(FunctionCallInfo fcinfo);

#endif
