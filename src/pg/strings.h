/* Small helpers for C strings and lists of them. */
#ifndef HIERROLL_PG_STRINGS_H
#define HIERROLL_PG_STRINGS_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

extern char *join_strings(const List *strings, const char *separator);

/* The position of the first equal string, or -1. */
extern int find_string(const List *strings, const char *string);

/* Appends the string, without copying it, unless the list has an equal one. */
extern List *append_unique_string(List *strings, const char *string);

/* Is each of `some` among the strings? */
extern bool strings_include(const List *strings, const List *some);

/* Do the lists have equal strings in the same order? */
extern bool strings_equal(const List *one, const List *other);

/* Sorts in place, by the strings' bytes. */
extern void sort_strings(List *strings);

/* These convert between a list and a text[]. A NULL pointer stands for a null element. */
extern Datum strings_to_array(const List *strings);
extern List *strings_from_array(Datum array);

/* These do the same for the text form of a text[], such as {a,"b c"}. */
extern char *strings_to_array_literal(const List *strings);
extern List *strings_from_array_literal(const char *literal);

/* Copies `length` bytes of text, without the white space at either end. */
extern char *trim_space(const char *text, size_t length);

/* Appends `count` digits with a comma before each `group` from the right, or none if that is 0. */
extern void append_grouped_digits(StringInfo out, const char *digits, int count, int group);

#endif
