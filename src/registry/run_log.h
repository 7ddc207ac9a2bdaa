/* The log behind the view hierroll.runs. A run that fails takes its entry with it. */
#ifndef HIERROLL_REGISTRY_RUN_LOG_H
#define HIERROLL_REGISTRY_RUN_LOG_H

#include "datatype/timestamp.h"

#include "registry/stored_object.h"

typedef struct Run
{
	TimestampTz started_at;
	bool incremental;
	const char *reason; /* why it was full, or NULL */
	int64 rows_written;
	int64 nodes; /* -1 shows as NULL */
	int64 facts;
	int64 unplaced_facts;
	int64 broken_nodes;
} Run;

/* A full run that starts now, with nothing counted. */
extern Run run_begin(void);

/* Logs a run that ends now, in place of the oldest if the log is full. The object must be open. */
extern void run_log_add(const StoredObject *object, const Run *run);

#endif
