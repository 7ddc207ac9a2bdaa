/*
 * Writes the SQL that follows a source row's references: to the parent's source row, and on to the
 * target row that has the parent's matching field.
 */
#ifndef HIERROLL_PIPELINE_ROWS_LOOKUP_H
#define HIERROLL_PIPELINE_ROWS_LOOKUP_H

#include "pipeline/rows/row_query.h"
#include "writeback/statements.h"

/* Returns what the target is to hold. If `provisional`, a required reference may get a stand-in. */
extern char *target_value(RowQuery *query, const Field *field, bool provisional);

/* Returns the reference's source values as text, for a message. */
extern char *reference_text(const RowQuery *query, const Reference *reference);

/* These return conditions: that no part of the reference is NULL, and that its parent is found. */
extern char *reference_is_set(const RowQuery *query, const Reference *reference);
extern char *parent_is_in_target(RowQuery *query, const Reference *reference);

/*
 * Returns the condition that the reference leads to a taken row of one of these executables. With
 * `allowed`, it must be a row that cascading criteria reach.
 */
extern char *parent_is_taken(RowQuery *query, const Reference *reference, const List *parents,
							 bool allowed);

/* Returns the condition that the child's row names the parent's row. */
extern char *names_parent(const RowQuery *child, const Reference *reference,
						  const RowQuery *parent);

/* Does the reference hold the parent's source key itself? Then no lookup rows are needed. */
extern bool holds_parent_key(const Reference *reference);

/* Describes the target's matching field as a writeback sees it. */
extern WriteTarget *describe_key(const Executable *executable);

#endif
