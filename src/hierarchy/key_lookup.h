/*
 * SQL that finds the rows that have certain keys: by a lookup for each key, or by one scan.
 *
 * The planner cannot be left to choose, because it does not know how many keys there are. So we
 * ask it only what one lookup and one scan cost, and then write a query that has just one plan.
 */
#ifndef HIERROLL_HIERARCHY_KEY_LOOKUP_H
#define HIERROLL_HIERARCHY_KEY_LOOKUP_H

#include "argument/argument.h"

typedef struct KeyLookup
{
	const Scope *scope;
	const List *key;	   /* of SqlExpr over the scope */
	const SqlExpr *filter; /* if not NULL, only rows that pass it are found */
	const SqlExpr *guard;  /* as for key_equals_sql; rows that fail it may still be found */

	/* If this is not NULL, that part of the key stands for each element of this array. */
	const SqlExpr *array;
	int array_part;

	/* The key is one string, and is wanted from one value up to before another, by its bytes. */
	bool is_range;
} KeyLookup;

/* The condition for a wanted row. `values` has an operand for each part, or two for a range. */
extern char *key_lookup_condition(const KeyLookup *lookup, const List *values);

typedef struct LookupEstimate
{
	double rows;			 /* that pass the filter */
	double lookups_per_scan; /* that cost as much as reading all of those */
} LookupEstimate;

extern LookupEstimate key_lookup_estimate(const KeyLookup *lookup);

/* Whether that many lookups cost less than reading all the rows. */
extern bool key_lookup_beats_scan(const KeyLookup *lookup, int64 key_count);

/* A FROM item named hierroll_found, which looks up `values` for each row of the items before it. */
extern char *key_lookup_lateral(const KeyLookup *lookup, const char *columns, const List *values);

/* The same, but it is joined to a scan where that costs less than so many lookups. */
extern char *key_lookup_join(const KeyLookup *lookup, const char *columns, const List *values,
							 int64 key_count);

/* A query for some columns of the rows that have each of the keys, given as for the next one. */
extern char *key_lookup_each(const KeyLookup *lookup, const char *columns, const char *keys);

/*
 * A query for the whole rows that have one of the keys, in the cheaper way. `keys` is a FROM item
 * without an alias, whose columns are the parts of at most `key_count` distinct keys.
 */
extern char *key_lookup_query(const KeyLookup *lookup, const char *keys, int64 key_count);

#endif
