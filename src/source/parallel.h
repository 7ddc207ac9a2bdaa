/* Folds facts in PostgreSQL's parallel workers. */
#ifndef HIERROLL_PARALLEL_H
#define HIERROLL_PARALLEL_H

#include "source/facts.h"

/* One pass over the facts, for one or more measures. */
typedef struct FactScan
{
	const Scope *facts;
	List *select;	   /* of SqlExpr */
	const char *where; /* the whole clause, or empty */
	List *readers;
} FactScan;

/* Returns false, having read nothing, if the scan cannot or should not be divided. */
extern bool scan_in_parallel(const FactScan *scan, const Forest *forest);

#endif
