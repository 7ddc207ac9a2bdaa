/* The argument valid_during, which says when a row of the nodes or of the edges holds. */
#ifndef HIERROLL_ARGUMENT_VALIDITY_H
#define HIERROLL_ARGUMENT_VALIDITY_H

#include "utils/typcache.h"

#include "argument/argument.h"
#include "pg/moment.h"

typedef struct Validity
{
	List *given; /* of SqlExpr: a range, or a start and an end */
	List *parts; /* the same, with a start and an end cast to one type */
	Oid time_type;
	TypeCacheEntry *range; /* NULL unless it is a range */
} Validity;

extern Validity *validity_check(const Scope *rows, const char *text);

/* Takes a value for each of the parts. A row that never holds ends no later than it starts. */
extern Span validity_span(const Validity *validity, const Datum *values, const bool *nulls);

/* A condition that a row holds now, over a table with that alias. */
extern char *validity_holds_now_sql(const Validity *validity, const char *alias);

static inline bool
validity_is_local(const Validity *validity)
{
	return validity->time_type != TIMESTAMPTZOID;
}

#endif
