/* The check of a mapping when its definition is imported. */
#ifndef HIERROLL_DEFINITION_BIND_MAPPING_H
#define HIERROLL_DEFINITION_BIND_MAPPING_H

#include "definition/document.h"
#include "definition/graph.h"

/*
 * A mistyped key would leave the document to read or write another table, so it is refused. Other
 * keys that the document does not use only get a warning: definitions may share a mapping.
 */
extern void check_mapping(Graph *graph, const Doc *mapping);

#endif
