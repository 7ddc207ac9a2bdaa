/*
 * A temporary file, mostly to carry data between a leader and its parallel workers. Shared memory
 * would do that too, but containers often allow only 64 MB of it.
 */
#ifndef HIERROLL_PG_SPOOL_H
#define HIERROLL_PG_SPOOL_H

#include "storage/fileset.h"

typedef struct Spool Spool;

extern Spool *spool_create(FileSet *files, const char *name);
extern Spool *spool_open(FileSet *files, const char *name);
extern void spool_close(Spool *spool);

/* A file for this process alone, which closing deletes. */
extern Spool *spool_create_private(void);

/* Sets the byte at which the next read or write starts. */
extern void spool_seek(Spool *spool, int64 position);

extern void spool_write(Spool *spool, const void *data, Size size);
extern void spool_read(Spool *spool, void *data, Size size);

/* An empty array is read as NULL. `count` may be NULL. */
extern void spool_write_array(Spool *spool, const void *array, Size count, Size element_size);
extern void *spool_read_array(Spool *spool, Size *count, Size element_size);

/* The string may be NULL. It is read as an array. */
static inline void
spool_write_string(Spool *spool, const char *string)
{
	spool_write_array(spool, string, string ? strlen(string) + 1 : 0, 1);
}

#endif
