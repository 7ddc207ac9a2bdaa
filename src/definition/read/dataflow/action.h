/* What the readers of a dataflow's actions share. Each gets a node's parameters. */
#ifndef HIERROLL_DEFINITION_READ_DATAFLOW_ACTION_H
#define HIERROLL_DEFINITION_READ_DATAFLOW_ACTION_H

#include "definition/document.h"
#include "definition/graph.h"

extern void dataflow_read_digest(Step *step, const Doc *parameters);
extern void dataflow_read_compute_expression(Step *step, const Doc *parameters);
extern void dataflow_read_compute_relative(Step *step, const Doc *parameters);
extern void dataflow_read_dim2mea(Step *step, const Doc *parameters);
extern void dataflow_read_delta(Step *step, const Doc *parameters);

#endif
