/*
 * The rows of one trigger that go into one log entry. That entry is a touch which has data, so a
 * library that cannot read the rows still learns that the table changed. Version 0.1.0 is one.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_ROW_BATCH_H
#define HIERROLL_STORED_INCREMENTAL_ROW_BATCH_H

#include "lib/stringinfo.h"

#include "stored/incremental/change_log.h"

typedef struct RowBatch
{
	LogWriter writer;
	CommandId command; /* that of its first row, so that snapshots see the entry with the rows */
	int rows;
	int last_row; /* where it begins */
	StringInfoData data;
} RowBatch;

/* Its memory is in the current context. */
extern void row_batch_init(RowBatch *batch, LogWriter writer);

/* Between these two, append the row's columns to the data. The kind is added or removed. */
extern void row_batch_begin_row(RowBatch *batch, EntryKind kind);
extern void row_batch_end_row(RowBatch *batch);

extern bool row_batch_is_full(const RowBatch *batch);

/* Logs the rows, if there are any, and keeps them. Returns false once the log is paused. */
extern bool row_batch_write(const RowBatch *batch);
extern void row_batch_clear(RowBatch *batch);

/* Hands each row on as an entry of its own. Returns false if the batch cannot be read. */
extern bool row_batch_unpack(LogEntry batch, EntryHandler handler, void *argument);

#endif
