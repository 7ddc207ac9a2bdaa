/* The arguments "mapping" and "types", whose keys are names in the document. */
#ifndef HIERROLL_DEFINITION_BIND_MAPPING_H
#define HIERROLL_DEFINITION_BIND_MAPPING_H

#include "definition/document.h"
#include "definition/graph.h"

/*
 * A mistyped key would leave the document to read or write another table, so it is refused. Other
 * keys that the document does not use only get a warning: definitions may share a mapping.
 */
extern void check_mapping(Graph *graph, const Doc *mapping);

/* Does the same for the types, and checks their names. The mapping may be NULL. */
extern void check_types(Graph *graph, const Doc *mapping, const Doc *types);

/* VALUE_UNKNOWN if the types, which may be NULL, do not have the field. */
extern ValueType given_type(const Doc *types, const char *object, const char *field);

#endif
