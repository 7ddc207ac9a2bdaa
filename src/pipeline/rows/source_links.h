/* Writes the SQL that follows a reference within the source, from a child's row to its parent's. */
#ifndef HIERROLL_PIPELINE_ROWS_SOURCE_LINKS_H
#define HIERROLL_PIPELINE_ROWS_SOURCE_LINKS_H

#include "pipeline/rows/row_query.h"

/* Returns the reference's source values as text, for a message. */
extern char *reference_text(const RowQuery *query, const Reference *reference);

/* Returns the condition that no part of the reference is NULL, and that its own condition holds. */
extern char *reference_is_set(const RowQuery *query, const Reference *reference);

/* These return the two sides of the reference, cast so that they compare as in the source. */
extern List *comparable_origins(const RowQuery *child, const Reference *reference);
extern List *comparable_parent_values(const RowQuery *parent, const Reference *reference);

/* Describes those values as the columns k1, k2, ..., and names such columns of an alias. */
extern TupleDesc comparable_columns(const Reference *reference);
extern List *comparable_names(const char *alias, const Reference *reference);

/* Returns the condition that two such lists agree. */
extern char *sides_equal(const Reference *reference, const List *one, const List *other);

/* Returns the condition that the child's row names the parent's row. */
extern char *names_parent(const RowQuery *child, const Reference *reference,
						  const RowQuery *parent);

/* Returns the condition that the reference leads to a taken row of one of these executables. */
extern char *parent_is_taken(RowQuery *query, const Reference *reference, const List *parents);

#endif
