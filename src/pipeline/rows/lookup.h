/*
 * Writes the SQL that follows a source row's references: to the parent's source row, and on to the
 * target row that has the parent's matching field, or that the parent became in an earlier run.
 */
#ifndef HIERROLL_PIPELINE_ROWS_LOOKUP_H
#define HIERROLL_PIPELINE_ROWS_LOOKUP_H

#include "pipeline/rows/source_links.h"
#include "writeback/statements.h"

/* Returns what the target is to hold. If `provisional`, a required reference may get a stand-in. */
extern char *target_value(RowQuery *query, const Field *field, bool provisional);

/* Returns the condition that the reference is set, but that its parent is not in the target. */
extern char *parent_is_missing(RowQuery *query, const Reference *reference);

/*
 * Returns the condition that a field with conditional references is set, but that none of their
 * conditions holds. It returns NULL unless this is the first of such references.
 */
extern char *no_condition_holds(const RowQuery *query, const Reference *reference);

/* Joins the row's own target row, and returns one of its identifying fields: NULL for a new row. */
extern char *own_target_value(RowQuery *query, const Field *field);

/* Returns the condition that the target row of that alias is the row's own. */
extern char *is_own_target_row(RowQuery *query, const char *alias);

/* Returns the condition that the target row of that alias has the row's values in these fields. */
extern char *target_row_matches(RowQuery *query, const char *alias, const List *fields);

/* Does the reference hold the parent's source key itself? Then no lookup rows are needed. */
extern bool holds_parent_key(const Reference *reference);

/* Returns a WrittenColumn for each of these fields. */
extern List *describe_columns(const Executable *executable, const List *fields);

#endif
