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

/* Text, with a short id in its long form. */
extern SqlValue sql_long_id(SqlValue value);

/*
 * Gives two keys that may hold ids in different forms the long one. The members of a multi-valued
 * key are left to the caller, who must give them that form.
 */
extern void match_id_forms(const Binding *binding, SqlValue *a, SqlValue *b);

/* What to group or partition by: the value itself, unless it may hold ids in both forms. */
extern SqlValue grouping_key(const Binding *binding, SqlValue value);

/* A writeback's key, with its ids in the form of the target's. Refuses a target that has both. */
extern SqlValue key_for_column(const Binding *binding, SqlValue value, struct SampledColumn *target,
							   const char *place);

/* The condition of a join, which is false or NULL where the keys differ. */
extern char *keys_equal(SqlValue a, SqlValue b);

#endif
