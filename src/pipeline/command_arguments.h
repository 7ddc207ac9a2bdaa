/* Reads the arguments that the procedures on a pipeline have in common. */
#ifndef HIERROLL_PIPELINE_COMMAND_ARGUMENTS_H
#define HIERROLL_PIPELINE_COMMAND_ARGUMENTS_H

#include "fmgr.h"
#include "nodes/primnodes.h"

#include "pg/role.h"
#include "pipeline/request.h"

/* These lock the pipeline. The second is for a procedure that stores more in it. */
extern Pipeline *open_pipeline(FunctionCallInfo fcinfo, const char *argument);
extern Pipeline *open_pipeline_to_extend(FunctionCallInfo fcinfo, bool gives_expression);

extern SavedRole become_owner(const Pipeline *pipeline);

/* Finds and locks a permanent table or view, or raises an error. */
extern Oid existing_table(const RangeVar *table);

/* Returns the table's schema, or NULL if that is the usual one. */
extern const char *schema_unless(Oid table, const char *usual);

#endif
