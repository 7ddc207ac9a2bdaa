/* What the readers of a dataflow's actions share. Each gets a node's parameters. */
#ifndef HIERROLL_ACTION_H
#define HIERROLL_ACTION_H

#include "definition/document.h"
#include "definition/graph.h"

/* A field's type, scale, format, separator and calendar, from the keys that say so. */
extern void dataflow_read_type(Step *step, const Doc *field, Declaration *declared,
							   Calendar *calendar);

extern void dataflow_read_digest(Step *step, const Doc *parameters);
extern void dataflow_read_compute_expression(Step *step, const Doc *parameters);
extern void dataflow_read_compute_relative(Step *step, const Doc *parameters);
extern void dataflow_read_dim2mea(Step *step, const Doc *parameters);
extern void dataflow_read_delta(Step *step, const Doc *parameters);

#endif
