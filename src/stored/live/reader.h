/* What a caller without the owner's rights may see of a live row. It all runs as the caller. */
#ifndef HIERROLL_STORED_LIVE_READER_H
#define HIERROLL_STORED_LIVE_READER_H

#include "pg/row_policies.h"
#include "stored/live/live_row.h"

/*
 * Raises an error unless the measure is live, and the caller may select its rows. Returns the
 * policies on its table, or NULL if none applies.
 */
extern const RowPolicies *reader_check_rights(const Selection *selection);

/* Becomes the owner as stored_hierarchy_enter does, but whatever the caller's rights. */
extern SavedRole reader_enter(const Selection *selection);

extern bool reader_may_see(const Selection *selection, const RowPolicies *policies, TableRow row);

#endif
