/* Makes a path of the values that a scan selected for it. */
#ifndef HIERROLL_HIERARCHY_PATH_WRITER_H
#define HIERROLL_HIERARCHY_PATH_WRITER_H

#include "argument/path_form.h"
#include "forest/keys.h"

typedef struct PathWriter PathWriter;

/* The layout is that of the values. */
extern PathWriter *path_writer_create(PathKind kind, const char *separator,
									  const KeyLayout *layout);

/* The path as the row spells it, or NULL if it has none. It may be made in the current context. */
extern const text *path_write(PathWriter *writer, Key values);

#endif
