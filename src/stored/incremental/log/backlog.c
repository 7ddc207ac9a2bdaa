/* Sorts the entries of the change log by what they mean. It decides nothing and writes nothing. */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "stored/incremental/log/backlog.h"
#include "stored/incremental/log/log_batch.h"

typedef struct BacklogReader
{
	Backlog *backlog;
	const Fingerprint *fingerprint;
} BacklogReader;

static void
take_baseline(Backlog *backlog, LogEntry entry)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(backlog));

	backlog->baseline = baseline_decode(entry.data);
	backlog->unreadable |= backlog->baseline == NULL;
	MemoryContextSwitchTo(caller);
}

static void
note_watch(Backlog *backlog, List **watches, const Watch *watch)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(backlog));

	if (watch != NULL)
		*watches = list_append_unique_ptr(*watches, unconstify(Watch *, watch));
	MemoryContextSwitchTo(caller);
}

static void
take_entry(LogEntry entry, void *argument)
{
	const BacklogReader *reader = argument;
	Backlog *backlog = reader->backlog;
	const Watch *watch = fingerprint_find_watch(reader->fingerprint, entry.trigger);

	switch (entry.kind)
	{
		case ENTRY_ADDED:
		case ENTRY_REMOVED:
			if (entry.data == NULL)
				backlog->unreadable = true;
			else if (watch != NULL && changes_add(backlog->changes, watch, entry))
				return;
			break;
		case ENTRY_TOUCHED:
			if (entry.data != NULL)
				backlog->unreadable |= !log_batch_unpack(entry, take_entry, argument);
			else
				note_watch(backlog, &backlog->touched, watch);
			break;
		case ENTRY_REDEFINED:
			backlog->redefined = true;
			break;
		case ENTRY_MILESTONE:
			break;
		case ENTRY_TABLE_PAUSE:
			note_watch(backlog, &backlog->paused_watches, watch);
			break;
		case ENTRY_PAUSE:
			backlog->paused = true;
			break;
		case ENTRY_BASELINE:
			take_baseline(backlog, entry);
			break;
		default:
			backlog->unreadable = true;
			break;
	}
	if (entry.data != NULL)
		pfree(entry.data);
}

Backlog *
backlog_read(int32 object_id, const Fingerprint *fingerprint)
{
	Backlog *backlog = palloc0(sizeof(Backlog));
	BacklogReader reader = {backlog, fingerprint};
	MemoryContext caller;

	backlog->changes = changes_create();
	caller = MemoryContextSwitchTo(backlog->changes->context);
	change_log_read(object_id, GetActiveSnapshot(), take_entry, &reader);
	MemoryContextSwitchTo(caller);
	return backlog;
}

void
backlog_free_rows(Backlog *backlog)
{
	changes_free(backlog->changes);
	backlog->changes = NULL;
}
