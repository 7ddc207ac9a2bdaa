/* Lists of C strings. */
#ifndef HIERROLL_PG_STRINGS_H
#define HIERROLL_PG_STRINGS_H

#include "nodes/pg_list.h"

extern char *join_strings(const List *strings, const char *separator);

/* The position of the first equal string, or -1. */
extern int find_string(const List *strings, const char *string);

/* In place, by their bytes. */
extern void sort_strings(List *strings);

#endif
