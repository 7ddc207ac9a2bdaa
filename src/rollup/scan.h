/* One pass over the facts, for one or more measures, and the two faster ways to make it. */
#ifndef HIERROLL_ROLLUP_SCAN_H
#define HIERROLL_ROLLUP_SCAN_H

#include "rollup/fact_reader.h"

typedef struct FactScan
{
	const Scope *facts;
	List *select;	   /* of SqlExpr */
	const char *where; /* the whole clause, or empty */
	List *readers;
	const Plan *plan; /* of the plain query for `select`; the ways are chosen by it */
} FactScan;

/* Each returns false, having read nothing, if the scan does not suit it. */
extern bool scan_in_parallel(const FactScan *scan, const Forest *forest);
extern bool scan_directly(const FactScan *scan);

static inline char *
fact_scan_sql(const FactScan *scan, const char *select_list)
{
	return psprintf("SELECT %s FROM %s%s", select_list, scan->facts->from, scan->where);
}

#endif
