/* One pass over the facts, for one or more measures. */
#ifndef HIERROLL_ROLLUP_SCAN_H
#define HIERROLL_ROLLUP_SCAN_H

#include "rollup/fact_reader.h"

typedef struct FactScan
{
	const Scope *facts;
	List *select;	   /* of SqlExpr */
	const char *where; /* the whole clause, or empty */
	List *readers;
} FactScan;

/* Returns false, having read nothing, if workers would not pay. `plan` is that of the plain query.
 */
extern bool scan_in_parallel(const FactScan *scan, const Plan *plan, const Forest *forest);

#endif
