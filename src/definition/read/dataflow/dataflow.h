/* Reads a Wave (CRM Analytics) dataflow, in the editor's names or in those of a .wdf file. */
#ifndef HIERROLL_DEFINITION_READ_DATAFLOW_DATAFLOW_H
#define HIERROLL_DEFINITION_READ_DATAFLOW_DATAFLOW_H

#include "definition/graph.h"
#include "definition/read/container.h"

extern bool dataflow_detect(Content content);
extern Graph *dataflow_read(const Doc *nodes);

/* For the finished graph: gives a digest the Id that a later node reads and it does not list. */
extern void dataflow_add_record_ids(Graph *graph);

#endif
