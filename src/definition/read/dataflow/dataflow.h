/* Reads a Wave (CRM Analytics) dataflow, in the editor's names or in those of a .wdf file. */
#ifndef HIERROLL_DEFINITION_READ_DATAFLOW_DATAFLOW_H
#define HIERROLL_DEFINITION_READ_DATAFLOW_DATAFLOW_H

#include "definition/graph.h"
#include "definition/read/document.h"

/*
 * The object that holds the nodes, inside any of the containers; NULL if the document is no
 * dataflow. An empty dataflow and a Data Prep recipe are errors.
 */
extern const Doc *dataflow_find_nodes(const Doc *document);

extern Graph *dataflow_read(const Doc *nodes);

/* For the finished graph: gives a digest the Id that a later node reads and it does not list. */
extern void dataflow_add_record_ids(Graph *graph);

#endif
