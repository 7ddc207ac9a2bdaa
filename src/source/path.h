/* Paths: segments between separators, quoted as in CSV where they have to be. */
#ifndef HIERROLL_PATH_H
#define HIERROLL_PATH_H

#include "lib/stringinfo.h"

/* Appends the separator and then the segment. */
extern void path_append(StringInfo path, const char *separator, const char *segment, int length);

#endif
