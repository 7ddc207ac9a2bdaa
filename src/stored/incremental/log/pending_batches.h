/* The batches that this transaction has begun and not yet logged. */
#ifndef HIERROLL_STORED_INCREMENTAL_LOG_PENDING_BATCHES_H
#define HIERROLL_STORED_INCREMENTAL_LOG_PENDING_BATCHES_H

#include "stored/incremental/log/log_batch.h"

/* How one statement finds its batch again. It starts as zeros. */
typedef struct BatchHandle
{
	LogBatch *batch;
	uint64 generation;
} BatchHandle;

/*
 * Returns the statement's batch, or a new one; what is left in it will be logged unasked. Returns
 * NULL if it is too late for that.
 */
extern LogBatch *pending_batch(BatchHandle *handle, LogWriter writer);

/* Logs them all now. It does nothing unless this transaction has written to a tracked table. */
extern void pending_batches_write(void);

#endif
