/* The net change to each fact table, out of the log's entries. */
#ifndef HIERROLL_STORED_INCREMENTAL_NET_CHANGES_H
#define HIERROLL_STORED_INCREMENTAL_NET_CHANGES_H

#include "pg/rowstore.h"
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

	/* changes_net sets these. */
	RowStore *rows;
	bool has_removals;
} TableChanges;

typedef struct Changes
{
	MemoryContext context; /* holds all of this, and the entries' data */
	List *tables;		   /* of TableChanges */
	Size bytes;
	QueryInputs inputs; /* offers the rows of each table */
} Changes;

extern Changes *changes_create(void);
extern void changes_free(Changes *changes);

/* Takes over the entry's data. If too much is held already, it returns false instead. */
extern bool changes_add(Changes *changes, const Watch *watch, LogEntry entry);

/*
 * Cancels each row that was both added and removed, and returns how many are left. No expression
 * ever sees a row that came and went, on which it might fail. Returns -1 if an entry does not hold
 * the columns of its watch.
 */
extern int64 changes_net(Changes *changes);

/* Returns the rows of that fact table, or NULL if it has no net change. */
extern const TableChanges *changes_of(const Changes *changes, const Scope *source);

#endif
