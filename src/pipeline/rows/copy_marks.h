/*
 * Tells a copy from another row that has since been given its id.
 *
 * Each pair of the memory has *marks* of its target row as the last run left it. A row that no
 * longer bears them is the copy if an UPDATE made it, unless something shows that the table's ids
 * have been given out again. Then it may be another row that was updated too, and is in doubt.
 *
 * The SQL expressions read the row "target" and the row "pair".
 */
#ifndef HIERROLL_PIPELINE_ROWS_COPY_MARKS_H
#define HIERROLL_PIPELINE_ROWS_COPY_MARKS_H

#include "storage/itemptr.h"

#include "pg/guc.h"
#include "pipeline/plan/executable.h"

#define MARK_COLUMNS "row_xmin, xmin_scope, values_hash, columns_hash, files_hash"
#define MARKS_OF_PAIR                                                                              \
	"pair.row_xmin, pair.xmin_scope, pair.values_hash, pair.columns_hash, pair.files_hash"
#define MARK_COLUMN_DEFINITIONS                                                                    \
	"row_xmin pg_catalog.xid, xmin_scope pg_catalog.int8, values_hash pg_catalog.int8, "           \
	"columns_hash pg_catalog.int8, files_hash pg_catalog.int8"

/* The expressions must run within this scope, in which each value has one text. */
extern GucScope fix_output_settings(void);

/* Returns the values of MARK_COLUMNS for the target row. `memory` is the table of the pairs. */
extern char *marks_of_row(const Executable *executable, Oid memory);

/* Returns the condition that the target row is the one that the pair's marks were taken of. */
extern char *row_bears_marks(const Executable *executable, Oid memory);

/* Returns the condition that neither the table nor its sequence has been made anew since. */
extern char *files_are_as_marked(const Executable *executable, Oid memory);

/* Did an UPDATE make this version of a row? The table must be locked. */
extern bool row_was_updated(Oid table, ItemPointer row);

/* Returns the sequence that the default of the target's id draws on, or InvalidOid. */
extern Oid id_sequence(const Executable *executable);

/* Could a row of the target's own come to have the id of a copy? */
extern bool ids_can_recur(const Executable *executable);

#endif
