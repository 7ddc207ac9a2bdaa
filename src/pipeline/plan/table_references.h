/*
 * Finds the references of a target table: its foreign keys, those that the user declared, and the
 * foreign keys of its source.
 */
#ifndef HIERROLL_PIPELINE_PLAN_TABLE_REFERENCES_H
#define HIERROLL_PIPELINE_PLAN_TABLE_REFERENCES_H

#include "pipeline/plan/executable.h"

/*
 * Returns a list of Reference, with just `key`, `is_constraint` and `condition` set. The table need
 * not be in the plan.
 */
extern List *table_references(const PipelinePlan *plan, Oid target);
extern List *executable_references(const Executable *executable);

/* Returns the table and all that its references lead to, going no further than any of `last`. */
extern List *tables_above(const PipelinePlan *plan, Oid target, const List *last);

/* Returns the source of a target table: its executable's, or else its namesake, or InvalidOid. */
extern Oid source_of_table(const PipelinePlan *plan, Oid target);

extern bool is_in_schema(Oid table, const char *schema);

#endif
