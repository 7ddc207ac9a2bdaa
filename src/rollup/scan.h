/* One pass over the facts, for one or more measures. */
#ifndef HIERROLL_ROLLUP_SCAN_H
#define HIERROLL_ROLLUP_SCAN_H

#include "pg/parallel_scan.h"
#include "rollup/fact_reader.h"

typedef struct FactScan
{
	const Scope *facts;
	List *select;	   /* of SqlExpr */
	const char *where; /* the whole clause, or empty */
	List *readers;
	bool is_local; /* workers cannot do its work */
} FactScan;

/* Gives all rows to the work, in this process or in workers too. */
extern void fact_scan_run(const FactScan *scan, const Forest *forest, const ScanWork *work,
						  void *state);

/* The same, where the work is that of the scan's readers. */
extern void fact_scan_fold(const FactScan *scan, const Forest *forest);

#endif
