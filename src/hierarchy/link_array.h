/* A link of which one part is an array, and which so has any number of keys in a row. */
#ifndef HIERROLL_HIERARCHY_LINK_ARRAY_H
#define HIERROLL_HIERARCHY_LINK_ARRAY_H

#include "forest/keys.h"

typedef struct LinkArray
{
	int part; /* of the key */
	char alignment;
	Datum *values; /* room for the parts of one key */
} LinkArray;

/* The layout is that of a key with one element in place of the array. */
extern LinkArray *link_array_create(const KeyLayout *layout, int part);

/* Adds a key for each element that is not NULL. `values` and `nulls` have the link's parts. */
extern void link_array_add_keys(const LinkArray *link, KeyList *keys, const Datum *values,
								const bool *nulls);

#endif
