/* Reads and writes temporary files in large pieces. */
#include "postgres.h"

#include <fcntl.h>

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "utils/wait_event.h"

#include "pg/memory.h"
#include "pg/spool.h"

/* BufFile would move these large arrays 8 kB at a time. */
#define PIECE_SIZE ((Size) 4 * 1024 * 1024)

struct Spool
{
	File file;
	off_t position;
};

static Spool *
wrap_file(File file, const char *name)
{
	Spool *spool = palloc0(sizeof(Spool));

	if (file <= 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open temporary file \"%s\": %m", name));
	spool->file = file;
	return spool;
}

Spool *
spool_create(FileSet *files, const char *name)
{
	return wrap_file(FileSetCreate(files, name), name);
}

Spool *
spool_open(FileSet *files, const char *name)
{
	return wrap_file(FileSetOpen(files, name, O_RDONLY), name);
}

Spool *
spool_create_private(void)
{
	PrepareTempTablespaces();
	return wrap_file(OpenTemporaryFile(false), "private");
}

void
spool_seek(Spool *spool, int64 position)
{
	spool->position = position;
}

void
spool_close(Spool *spool)
{
	FileClose(spool->file);
	pfree(spool);
}

static void
transfer(Spool *spool, char *data, Size size, bool writing)
{
	while (size > 0)
	{
		Size piece = Min(size, PIECE_SIZE);
		ssize_t done;

		CHECK_FOR_INTERRUPTS();
		done = writing
				   ? FileWrite(spool->file, data, piece, spool->position, WAIT_EVENT_BUFFILE_WRITE)
				   : FileRead(spool->file, data, piece, spool->position, WAIT_EVENT_BUFFILE_READ);
		if (done <= 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not %s temporary file \"%s\": %m",
						   writing ? "write to" : "read from", FilePathName(spool->file)));
		spool->position += done;
		data += done;
		size -= done;
	}
}

void
spool_write(Spool *spool, const void *data, Size size)
{
	transfer(spool, (char *) data, size, true);
}

void
spool_read(Spool *spool, void *data, Size size)
{
	transfer(spool, data, size, false);
}

void
spool_write_array(Spool *spool, const void *array, Size count, Size element_size)
{
	spool_write(spool, &count, sizeof(count));
	spool_write(spool, array, count * element_size);
}

void *
spool_read_array(Spool *spool, Size *count, Size element_size)
{
	Size length;
	void *array = NULL;

	spool_read(spool, &length, sizeof(length));
	if (length > 0)
		array = array_alloc(length, element_size);
	spool_read(spool, array, length * element_size);
	if (count != NULL)
		*count = length;
	return array;
}
