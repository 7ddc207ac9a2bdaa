/* The net change to each fact table, out of the log's entries. */
#ifndef HIERROLL_STORED_INCREMENTAL_NET_CHANGES_H
#define HIERROLL_STORED_INCREMENTAL_NET_CHANGES_H

#include "stored/incremental/change_log.h"
#include "stored/incremental/watch.h"

/* Beside the logged columns, a changed row says how often it was added; or removed, if negative. */
#define CHANGE_COUNT "hierroll_change_count"

typedef struct TableChanges
{
	const Watch *watch;
	LogEntry *entries;
	Size capacity;
	Size count;

	/* Set by changes_settle. */
	Tuplestorestate *rows;
	const char *name; /* of the rows, among the query inputs; NULL if there are none */
	bool has_removals;
} TableChanges;

typedef struct Changes
{
	List *tables; /* of TableChanges */
	Size bytes;
	QueryInputs inputs;
} Changes;

/* Takes over the entry's data. Returns false, and does not, if too much is held already. */
extern bool changes_add(Changes *changes, const Watch *watch, LogEntry entry);

/*
 * Cancels each row that was both added and removed, and returns how many are left. No expression
 * ever sees a row that came and went, on which it might fail.
 */
extern int64 changes_settle(Changes *changes);

/* NULL if the table has no net change. */
extern const TableChanges *changes_of(const Changes *changes, const Measure *measure);

/* Only after changes_settle. */
extern void changes_end(const Changes *changes);

#endif
