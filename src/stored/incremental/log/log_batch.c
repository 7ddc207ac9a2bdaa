/* Packs rows into a log entry's data, and takes them out again. */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/xact.h"

#include "pg/compat.h"
#include "stored/incremental/log/log_batch.h"

/* This is the first byte. Each row then has its kind, the size of its columns, and those. */
#define BATCH_FORMAT 1
#define BATCH_HEADER_SIZE (VARHDRSZ + 1)
#define ROW_HEADER_SIZE (1 + (int) sizeof(int32))

/* A larger entry would be compressed, which costs more than all else that a writer does. */
#define BATCH_SIZE ((int) TOAST_TUPLE_THRESHOLD - 64)

/* An update adds two at once. */
#define BATCH_ROWS (MAX_ROWS_PER_ENTRY - 1)

void
log_batch_init(LogBatch *batch, LogWriter writer)
{
	*batch = (LogBatch){writer};
	initStringInfo(&batch->data);
	appendStringInfoSpaces(&batch->data, VARHDRSZ);
	appendStringInfoChar(&batch->data, BATCH_FORMAT);
}

char *
log_batch_begin_row(LogBatch *batch, EntryKind kind, Size room)
{
	Assert(kind == ENTRY_ADDED || kind == ENTRY_REMOVED);
	if (batch->rows++ == 0)
		batch->command = GetCurrentCommandId(true);
	enlargeStringInfo(&batch->data, ROW_HEADER_SIZE + room);
	batch->last_row = batch->data.len;
	batch->data.data[batch->last_row] = kind;
	return batch->data.data + batch->last_row + ROW_HEADER_SIZE;
}

void
log_batch_end_row(LogBatch *batch, const char *end)
{
	int32 size = end - (batch->data.data + batch->last_row + ROW_HEADER_SIZE);

	batch->data.len = end - batch->data.data;
	Assert(batch->data.len < batch->data.maxlen);
	memcpy(batch->data.data + batch->last_row + 1, &size, sizeof(size));
	SET_VARSIZE(batch->data.data, batch->data.len);
}

/* The next change is taken to be an update of a row like the last. */
bool
log_batch_is_full(const LogBatch *batch)
{
	return batch->rows >= BATCH_ROWS ||
		   batch->data.len + 2 * (batch->data.len - batch->last_row) > BATCH_SIZE;
}

bool
log_batch_write(const LogBatch *batch)
{
	return batch->rows == 0 || change_log_record(batch->writer, (bytea *) batch->data.data,
												 batch->rows, batch->command);
}

void
log_batch_clear(LogBatch *batch)
{
	batch->rows = 0;
	batch->data.len = BATCH_HEADER_SIZE;

	/* Many batches may be pending, so none keeps the room that a wide row took. */
	if (batch->data.maxlen > 4 * BATCH_SIZE)
	{
		batch->data.data = repalloc(batch->data.data, BATCH_SIZE);
		batch->data.maxlen = BATCH_SIZE;
	}
}

bool
log_batch_unpack(LogEntry batch, EntryHandler handler, void *argument)
{
	const char *position = (char *) batch.data + BATCH_HEADER_SIZE;
	const char *end = (char *) batch.data + VARSIZE(batch.data);

	if (VARSIZE(batch.data) <= BATCH_HEADER_SIZE || *VARDATA(batch.data) != BATCH_FORMAT)
		return false;
	while (end - position >= ROW_HEADER_SIZE)
	{
		LogEntry row = {*position, batch.trigger};
		int32 size;

		memcpy(&size, position + 1, sizeof(size));
		position += ROW_HEADER_SIZE;
		if ((row.kind != ENTRY_ADDED && row.kind != ENTRY_REMOVED) || size < 0 ||
			size > end - position)
			return false;
		row.data = palloc(VARHDRSZ + size);
		SET_VARSIZE(row.data, VARHDRSZ + size);
		memcpy(VARDATA(row.data), position, size);
		position += size;
		handler(row, argument);
	}
	return position == end;
}
