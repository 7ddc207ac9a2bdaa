/*
 * The table hierroll.change_log. Writers only append to it, and take no lock that could make them
 * wait. A refresh deletes exactly the entries that its snapshot sees.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGE_LOG_H
#define HIERROLL_STORED_INCREMENTAL_CHANGE_LOG_H

#include "utils/snapshot.h"

/*
 * An entry's kind is also its format number. Entries outlast the library that wrote them, so what a
 * kind means never changes: a new format takes a new letter. An unknown one makes a refresh full.
 */
typedef enum EntryKind
{
	ENTRY_ADDED = '+',	   /* a fact row: the trigger's columns, by datumSerialize */
	ENTRY_REMOVED = '-',   /* the same; an update is one of each */
	ENTRY_TOUCHED = 't',   /* the trigger's table changed, and no more is known */
	ENTRY_REDEFINED = 'd', /* the hierarchy or its measures changed */
	ENTRY_MILESTONE = 'm', /* stands for many entries, so that they need not be counted */
	ENTRY_PAUSE = 'p',	   /* the next refresh is full, and writers may stop logging */
	ENTRY_BASELINE = 'b'   /* see baseline.h; its data has a format number of its own */
} EntryKind;

typedef struct LogEntry
{
	EntryKind kind;
	Oid trigger;
	bytea *data; /* may be NULL */
} LogEntry;

extern void change_log_append(int32 object_id, LogEntry entry);

/* Appends a writer's entry, keeping the log within its bound. Returns false once it is paused. */
extern bool change_log_record(int32 object_id, LogEntry entry);

/* True only between the commit of a pause and the start of its deletion, though not always then. */
extern bool change_log_is_paused(int32 object_id);

/* Gets each entry, whose data is a copy in the current context. */
typedef void (*EntryHandler)(LogEntry entry, void *argument);

/* Reads the entries that the snapshot sees. It writes nothing, so it works on a standby. */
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
