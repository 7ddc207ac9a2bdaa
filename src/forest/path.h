/* Paths: segments between separators, quoted as in CSV where they have to be. */
#ifndef HIERROLL_FOREST_PATH_H
#define HIERROLL_FOREST_PATH_H

#include "lib/stringinfo.h"

/* Appends the separator and then the segment. */
extern void path_append(StringInfo path, const char *separator, const char *segment, int length);

/*
 * Appends the one spelling of a path that all its spellings share, with no separator at either
 * end. Returns the length of the part that is its parent's path, or -1 if it has no segments.
 */
extern int path_normalize(StringInfo result, const char *separator, const char *path, int length);

#endif
