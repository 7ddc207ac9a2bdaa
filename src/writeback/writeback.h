/*
 * Writes the rows of a query into a table or view, a set at a time and by SQL, so that triggers,
 * constraints, privileges and policies hold.
 */
#ifndef HIERROLL_WRITEBACK_WRITEBACK_H
#define HIERROLL_WRITEBACK_WRITEBACK_H

#include "utils/relcache.h"

#include "pg/query.h"

typedef enum WriteAction
{
	WRITE_INSERT,	/* with a key, only the rows that the target lacks */
	WRITE_UPDATE,	/* needs a key */
	WRITE_UPSERT,	/* needs a key */
	WRITE_DELETE,	/* needs a key, and ignores the other columns */
	WRITE_OVERWRITE /* deletes the target rows that no key matches, or all; then upserts */
} WriteAction;

/* How a source row stands to the target before the write. */
typedef enum RowMatch
{
	ROW_ABSENT,
	ROW_SAME,
	ROW_DIFFERENT
} RowMatch;

/* Sees each source row before anything is written, in a context that is reset after each. */
typedef void (*RowObserver)(TupleTableSlot *row, RowMatch match, void *argument);

/*
 * The source's leading columns go to `columns`, by position. Any cast will do, text to boolean
 * for one, but a value that is too long is an error.
 *
 * The key needs no index. A source row updates or deletes every target row that it matches, and
 * one that is already the same, byte for byte, is not written. A key with a NULL in it matches
 * nothing, and an insert leaves the NULL parts to their defaults. Two source rows that would
 * write one target row are an error, and so is a row that a policy shows but does not let us
 * change. A sequence is moved past the values written to its column.
 */
typedef struct Writeback
{
	Oid target;
	WriteAction action;
	List *columns;			   /* of char *: exact names in the target */
	List *key;				   /* of char *: some of those */
	List *insert_only;		   /* of char *: some that an update leaves as they are */
	const char *source;		   /* a SELECT */
	const QueryInputs *inputs; /* for the source; may be NULL */
	const char *phase;		   /* for progress notices; may be NULL */
	RowObserver observer;	   /* may be NULL; it sees the source's further columns too */
	void *observer_argument;

	/* If not NULL, this gets those columns of each inserted row, and the observer's argument. */
	RowHandler inserted;
	List *returning; /* of char * */
} Writeback;

typedef struct WriteCounts
{
	uint64 inserted;
	uint64 updated;
	uint64 deleted;
	uint64 unchanged; /* source rows that matched and needed no write */
	uint64 unmatched; /* source rows of an update or delete that matched nothing */
} WriteCounts;

typedef struct IncomingRows IncomingRows;

/* Refuses a target that our statements cannot write. writeback_read does this. */
extern void writeback_check_target(Oid target);

/* Reads the whole source under the active snapshot, and keeps it in the current context. */
extern IncomingRows *writeback_read(const Writeback *writeback);

/* Matches the rows with the target as it now stands, writes them, and frees them. */
extern WriteCounts writeback_write(IncomingRows *incoming);

/* The statements, for display. It checks the columns and the key, but not the source. */
extern char *writeback_sql(const Writeback *writeback);

/* The sequence that gives a column its default, or InvalidOid. */
extern Oid column_sequence(Relation table, AttrNumber column);

/* Returns the sequence whose next value the expression is, or InvalidOid. */
extern Oid nextval_sequence(Node *value);

#endif
