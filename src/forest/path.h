/* Paths: segments between separators, quoted as in CSV where they have to be. */
#ifndef HIERROLL_FOREST_PATH_H
#define HIERROLL_FOREST_PATH_H

#include "lib/stringinfo.h"

/* Refuses a separator that paths cannot be split at. */
extern void check_separator(const char *separator);

/* Appends the separator and then the segment. */
extern void path_append(StringInfo path, const char *separator, const char *segment, int length);

/*
 * Appends the one spelling of a path that all its spellings share, with no separator at either
 * end. Returns the length of the part that is its parent's path, or -1 if it has no segments.
 */
extern int path_normalize(StringInfo result, const char *separator, const char *path, int length);

/* The functions below make their results in the current context. */

/* path_normalize for a text. `parent_length` may be NULL. */
extern text *path_key(const char *separator, const text *path, int *parent_length);

/*
 * The path, in its one spelling, that has a segment for each level, which is a text. Levels that
 * are NULL or blank are left off at the end, and are "(blank)" elsewhere. NULL if none is filled.
 */
extern text *path_of_levels(const char *separator, const Datum *levels, const bool *nulls,
							int count);

/* The path without its last segment, and otherwise spelled as it is. NULL if none is left. */
extern text *path_parent(const char *separator, const text *path);

/* The last segment, without its quotes. It is empty if the path has none. */
extern text *path_last_segment(const char *separator, const text *path);

#endif
