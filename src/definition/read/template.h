/* An app template's files hold variables, written ${...}, which its installer would fill in. */
#ifndef HIERROLL_DEFINITION_READ_TEMPLATE_H
#define HIERROLL_DEFINITION_READ_TEMPLATE_H

#include "definition/graph.h"

/* Returns false, and makes the step unsupported, if a variable in the value bears on its rows. */
extern bool template_is_filled(Step *step, const Doc *value);

/* An input that a variable would name is not there to be linked, so its reader is unsupported. */
extern void template_drop_unfilled_inputs(const Graph *graph);

#endif
