/*
 * The rows of one trigger that go into one log entry. That entry is a touch which has data, so a
 * library that cannot read the rows still learns that the table changed. Version 0.1.0 is one.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_LOG_LOG_BATCH_H
#define HIERROLL_STORED_INCREMENTAL_LOG_LOG_BATCH_H

#include "lib/stringinfo.h"

#include "stored/incremental/log/change_log.h"

typedef struct LogBatch
{
	LogWriter writer;
	CommandId command; /* that of its first row, so that snapshots see the entry with the rows */
	int rows;
	int last_row; /* where it begins */
	StringInfoData data;
} LogBatch;

/* Its memory is in the current context. */
extern void log_batch_init(LogBatch *batch, LogWriter writer);

/* Returns room for a row's columns, which need not all be used. The kind is added or removed. */
extern char *log_batch_begin_row(LogBatch *batch, EntryKind kind, Size room);
extern void log_batch_end_row(LogBatch *batch, const char *end);

extern bool log_batch_is_full(const LogBatch *batch);

/* Logs the rows, if there are any, and keeps them. Returns false once the log is paused. */
extern bool log_batch_write(const LogBatch *batch);
extern void log_batch_clear(LogBatch *batch);

/* Hands each row on as an entry of its own. Returns false if the batch cannot be read. */
extern bool log_batch_unpack(LogEntry batch, EntryHandler handler, void *argument);

#endif
