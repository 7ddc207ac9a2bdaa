/* The net change to each source, out of the log's entries, and the rows derived from it. */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGES_NET_CHANGES_H
#define HIERROLL_STORED_INCREMENTAL_CHANGES_NET_CHANGES_H

#include "pg/rowstore.h"
#include "stored/incremental/log/change_log.h"
#include "stored/incremental/watch/watch.h"

/* Beside the logged columns, a changed row says how often it was added; or removed, if negative. */
#define CHANGE_COUNT "hierroll_change_count"

#define TOO_MANY_CHANGES "so many rows changed that a scan is cheaper"

typedef enum Version
{
	VERSION_BEFORE,
	VERSION_NOW
} Version;

#define VERSIONS 2

/* See row_versions.h. */
typedef struct RowVersions
{
	const RowStore *rows[VERSIONS];
} RowVersions;

typedef struct TableChanges
{
	const Watch *watch;
	LogEntry *entries;
	Size capacity;
	Size count;
	Size bytes;
	bool is_too_large; /* its entries did not fit in memory, and were dropped */

	RowStore *rows;						/* changes_net sets these two */
	int64 net_count;					/* of rows added or removed */
	RowVersions versions;				/* of just those rows, once they are needed */
	const struct TableChanges *telling; /* NULL, or what path_changes.h has left of them */
} TableChanges;

typedef struct Changes
{
	MemoryContext context; /* holds all of this, and the entries' data */
	List *tables;		   /* of TableChanges */
	Size bytes;
	List *stores;
	QueryInputs inputs; /* offers the stores */

	int64 limit;		   /* past this many rows concerned, a scan is cheaper */
	List *missing_indexes; /* statements that make those which would have found the rows */
} Changes;

extern Changes *changes_create(void);
extern void changes_free(Changes *changes);

/* Takes over the entry's data. It returns false instead if that table is too large. */
extern bool changes_add(Changes *changes, const Watch *watch, LogEntry entry);

/*
 * Cancels each row of the watch's table that was both added and removed. No expression ever sees a
 * row that came and went, on which it might fail. Returns NULL if an entry does not hold the
 * columns of the watch.
 */
extern const TableChanges *changes_net(Changes *changes, const Watch *watch);

/* Returns NULL if the source has no watch with that role. */
extern TableChanges *changes_of(const Changes *changes, WatchRole role, const Scope *source);

/* A store that lasts as long as the changes. Offer it once it is filled. */
extern RowStore *changes_new_rows(Changes *changes, TupleDesc columns);
extern void changes_offer(Changes *changes, const RowStore *rows);

/* The same for a query's rows, which it reads and offers. */
extern RowStore *changes_keep_query(Changes *changes, const char *sql);

#endif
