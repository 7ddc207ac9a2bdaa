/*
 * The table hierroll.change_log. Writers only append to it, and take no lock that could make them
 * wait. A refresh deletes exactly the entries that its snapshot sees.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGE_LOG_H
#define HIERROLL_STORED_INCREMENTAL_CHANGE_LOG_H

#include "utils/snapshot.h"

typedef enum EntryKind
{
	ENTRY_ADDED = '+',	   /* a fact row: the trigger's columns, by datumSerialize */
	ENTRY_REMOVED = '-',   /* the same; an update is one of each */
	ENTRY_TOUCHED = 't',   /* the trigger's table changed, and no more is known */
	ENTRY_REDEFINED = 'd', /* the hierarchy or its measures changed */
	ENTRY_MILESTONE = 'm', /* stands for many entries, so that they need not be counted */
	ENTRY_PAUSE = 'p',	   /* the next refresh is full, and writers may stop logging */
	ENTRY_BASELINE = 'b'
} EntryKind;

typedef struct LogEntry
{
	EntryKind kind;
	Oid trigger;
	bytea *data; /* may be NULL */
} LogEntry;

/* What a refresh leaves for the next. */
typedef struct Baseline
{
	int32 varlena_header;
	int32 items;			/* of the fingerprint; none if the next refresh cannot be incremental */
	int64 change_limit;		/* past this many changed rows, a scan is cheaper */
	uint64 unlogged_before; /* earlier transactions may have made changes that are still unseen */
	uint64 words[FLEXIBLE_ARRAY_MEMBER]; /* the marks, and then each measure's scale */
} Baseline;

extern void change_log_append(int32 object_id, LogEntry entry);

/* Appends a writer's entry, keeping the log within its bound. Returns false once it is paused. */
extern bool change_log_record(int32 object_id, LogEntry entry);

/* True only between the commit of a pause and the start of its deletion, though not always then. */
extern bool change_log_is_paused(int32 object_id);

/* Returns whether to delete the entry. Its data is a copy, in the current context. */
typedef bool (*EntryHandler)(LogEntry entry, void *argument);

/* The hierarchy must be locked. Without a handler, it deletes all. */
extern void change_log_consume(int32 object_id, Snapshot snapshot, EntryHandler handler,
							   void *argument);

#endif
