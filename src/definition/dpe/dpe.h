/* Reads a Data Processing Engine definition: Salesforce's BatchCalcJobDefinition. */
#ifndef HIERROLL_DPE_H
#define HIERROLL_DPE_H

#include "definition/document.h"
#include "definition/graph.h"

/* The object that holds the lists of nodes, in any container; NULL for another format. */
extern const Doc *dpe_find_metadata(const Doc *document);
extern Graph *dpe_read(const Doc *metadata);

/* Like doc_choice, but a value that is not listed makes the step unsupported, and gives 0. */
extern int dpe_choice(Step *step, const Doc *object, const char *key, const char *const *choices);
extern List *dpe_required_list(const Step *step, const Doc *node, const char *key);

extern void dpe_read_writeback(Step *step, const Doc *node);

/* Call this once all nodes are read. */
extern void dpe_read_atomic_groups(Graph *graph, const Doc *metadata);

#endif
