/*
 * Source rows that share a matching value.
 *
 * A parent that is not taken is looked for in the target by its matching value. If another source
 * row has that value too, the target's row may be that other's, and so the parent counts as absent.
 */
#ifndef HIERROLL_PIPELINE_ROWS_SHARED_KEYS_H
#define HIERROLL_PIPELINE_ROWS_SHARED_KEYS_H

#include "pipeline/rows/row_query.h"

/* Is it sure that no two source rows have one matching value? */
extern bool index_rules_out_sharing(const Executable *executable);

/* Returns the parts of a row's matching value, such that two rows that share it have equal ones. */
extern List *comparable_key(const RowQuery *query);

/*
 * `source` reads every source row, with the lookup values. Returns a SELECT of those values for the
 * taken rows, and for each other row that its matching value identifies. The query gains the store
 * of the taken rows.
 */
extern char *identified_rows_query(RowQuery *source);

#endif
