/* Reads a Data Processing Engine definition: Salesforce's BatchCalcJobDefinition. */
#ifndef HIERROLL_DEFINITION_READ_DPE_DPE_H
#define HIERROLL_DEFINITION_READ_DPE_DPE_H

#include "definition/graph.h"
#include "definition/read/container.h"

extern bool dpe_detect(Content content);
extern Graph *dpe_read(const Doc *metadata);

/* Call this on the finished graph. */
extern void dpe_follow_chains(Graph *graph);

extern void dpe_read_writeback(Step *step, const Doc *node);

/* Call this once all nodes are read. */
extern void dpe_read_atomic_groups(Graph *graph, const Doc *metadata);

#endif
