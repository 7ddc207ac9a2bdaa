/*
 * The table of a pipeline's memory, with a row for each *pair* of a source id and a target id.
 *
 * It is an ordinary table of the pipeline's owner, since it tells of the data and must be dumped.
 * Its rows name both tables, so a pipeline that is pointed elsewhere finds none of them. Ids are
 * kept as text. In SQL, its row is "pair", and the target table's is "target".
 */
#ifndef HIERROLL_PIPELINE_ROWS_PAIR_TABLE_H
#define HIERROLL_PIPELINE_ROWS_PAIR_TABLE_H

#include "pipeline/rows/row_query.h"
#include "writeback/statements.h"

/* The condition that a pair is of the executable whose statement this is. */
#define PAIR_IS_OURS                                                                               \
	"pair.target OPERATOR(pg_catalog.=) $1 AND pair.source OPERATOR(pg_catalog.=) $2"

/* Returns InvalidOid before the first run. */
extern Oid pair_table_find(const StoredObject *object);

/* Returns the table, which it makes if there is none. */
extern Oid pair_table_claim(const StoredObject *object);

/* These return the SQL for an id as the table holds it. `columns` is a list of WrittenColumn. */
extern char *source_id_text(const RowQuery *query);
extern char *target_id_text(const List *values, const List *columns);

/* Returns the condition that the target row is the one that the pair names. */
extern char *pair_names_target(const Executable *executable);

/* These run a statement, and count its rows. One that writes may read the store of added pairs. */
extern uint64 pair_table_read(const ExecutableRows *rows, const char *sql, RowHandler handler,
							  void *argument);
extern uint64 pair_table_write(const ExecutableRows *rows, const char *sql);

#endif
