/* Works out arguments that were left out from primary and foreign keys, or lists the candidates. */
#ifndef HIERROLL_ARGUMENT_INFER_H
#define HIERROLL_ARGUMENT_INFER_H

#include "argument/argument.h"

extern bool has_primary_key(const Scope *nodes);
extern char *infer_id(const Scope *nodes);

/* Whether `from` has any foreign key to the nodes. */
extern bool refers_to_nodes(const Scope *from, const Scope *nodes);

/* The one foreign key from `from` to the nodes' key `target`, a list of SqlExpr. */
extern char *infer_reference(const Scope *from, const char *argument, const Scope *nodes,
							 const List *target);

/* The columns that the only foreign key from `from` to the nodes refers to, or NULL. */
extern char *infer_referenced_key(const Scope *from, const Scope *nodes);

/* Raises the error for a reference that is never inferred. */
extern void require_reference(const Scope *from, const char *argument, const char *given,
							  const Scope *nodes);

#endif
