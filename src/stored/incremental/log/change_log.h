/*
 * The table hierroll.change_log. Writers only append to it, and take no lock that could make them
 * wait. A refresh deletes exactly the entries that its snapshot sees.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_LOG_CHANGE_LOG_H
#define HIERROLL_STORED_INCREMENTAL_LOG_CHANGE_LOG_H

#include "utils/snapshot.h"

#include "stored/incremental/log/baseline.h"

/*
 * An entry's kind is also its format number. Entries outlast the library that wrote them, so what a
 * kind means never changes: a new format takes a new letter. An unknown one makes a refresh full.
 *
 * Until ALTER EXTENSION UPDATE, a session with the library of 0.1.0 can refresh. It passes over an
 * unknown kind, or takes it for a removed fact, and it passes over rows of nodes and edges. So
 * writers log every change as a touch, and all else only what 0.1.0 would while its baseline
 * stands.
 */
typedef enum EntryKind
{
	ENTRY_TOUCHED = 't',	 /* the trigger's table changed; any data has the rows (log_batch.h) */
	ENTRY_ADDED = '+',		 /* one row: the trigger's columns, by datumSerialize */
	ENTRY_REMOVED = '-',	 /* the same; an update is one of each */
	ENTRY_REDEFINED = 'd',	 /* the hierarchy changed, or a measure was replaced or dropped */
	ENTRY_MILESTONE = 'm',	 /* stands for many of a trigger's rows, which need not be counted */
	ENTRY_PAUSE = 'p',		 /* the next refresh is full, and writers may stop logging */
	ENTRY_TABLE_PAUSE = 's', /* the same, for just the trigger's table and what reads it */
	ENTRY_BASELINE = 'b'	 /* see baseline.h; its data has a format number of its own */
} EntryKind;

#define MAX_ROWS_PER_ENTRY 256

typedef struct LogEntry
{
	EntryKind kind;
	Oid trigger;
	bytea *data; /* may be NULL */
} LogEntry;

typedef struct LogWriter
{
	int32 object_id;
	Oid trigger;
	Oid origin; /* see trigger_origin. Milestones and pauses go by this, and so by whole tables */
} LogWriter;

extern bool change_log_exists(void);
extern void change_log_append(int32 object_id, LogEntry entry);

/*
 * Appends a touch as of that command, and keeps the log within its bound, against which it counts
 * as so many rows. The data may be NULL. Returns false once the log is paused for this writer.
 */
extern bool change_log_record(LogWriter writer, bytea *data, int rows, CommandId command);

/* True only between the commit of a pause and the start of its deletion, though not always then. */
extern bool change_log_is_paused(LogWriter writer);

/* Returns a baseline, committed or not, or NULL if there is none that can be read. */
extern const Baseline *change_log_baseline(int32 object_id);

/* Gets each entry, whose data is a copy in the current context. */
typedef void (*EntryHandler)(LogEntry entry, void *argument);

/*
 * Reads the entries that the snapshot sees. It writes only what this transaction has yet to log of
 * its own changes, so it works on a standby.
 */
extern void change_log_read(int32 object_id, Snapshot snapshot, EntryHandler handler,
							void *argument);

/* Says whether to delete an entry that this trigger wrote. The OID is invalid if none did. */
typedef bool (*TriggerFilter)(Oid trigger, const void *argument);

/* Deletes the entries that the snapshot sees and any filter passes. Lock the hierarchy first. */
extern void change_log_delete(int32 object_id, Snapshot snapshot, TriggerFilter filter,
							  const void *argument);

/* Deletes what the active snapshot sees of entries that belong to no tracked hierarchy. */
extern void change_log_delete_strays(void);

#endif
