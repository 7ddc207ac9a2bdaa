/*
 * When two keys are equal: never if they are empty, and also if they are the two forms of one id.
 *
 * Converting a key costs its index and statistics. An export writes all of a column's ids in one
 * form, so a sample says whether a column with an index, or the record's own Id, can be left as it
 * is. Any other key that meets ids is converted, whatever its sample shows.
 */
#ifndef HIERROLL_DEFINITION_BIND_KEY_MATCH_H
#define HIERROLL_DEFINITION_BIND_KEY_MATCH_H

#include "definition/bind/bind.h"

/* The column that a text value is read from, for SqlValue's `source`. */
extern struct SampledColumn *sampled_column(FoundTable table, const char *field,
											const FoundColumn *column);

/* Gives two keys that may hold ids in different forms the long one. */
extern void match_id_forms(const Binding *binding, SqlValue *a, SqlValue *b);

/* The condition of a join, which is false or NULL where the keys differ. */
extern char *keys_equal(SqlValue a, SqlValue b);

#endif
