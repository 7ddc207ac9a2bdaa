/* Reads a Data Processing Engine definition: Salesforce's BatchCalcJobDefinition. */
#ifndef HIERROLL_DEFINITION_READ_DPE_DPE_H
#define HIERROLL_DEFINITION_READ_DPE_DPE_H

#include "definition/graph.h"
#include "definition/read/document.h"

/* The object that holds the lists of nodes, in any container; NULL for another format. */
extern const Doc *dpe_find_metadata(const Doc *document);
extern Graph *dpe_read(const Doc *metadata);

/* Call this on the finished graph. */
extern void dpe_follow_chains(Graph *graph);

extern void dpe_read_writeback(Step *step, const Doc *node);

/* Call this once all nodes are read. */
extern void dpe_read_atomic_groups(Graph *graph, const Doc *metadata);

#endif
