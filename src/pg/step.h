/* The housekeeping of a long loop. */
#ifndef HIERROLL_STEP_H
#define HIERROLL_STEP_H

#include "miscadmin.h"

#include "pg/progress.h"

/* Call it in each round. It lets the loop be cancelled, and now and then reports its progress. */
static inline void
progress_step(const char *phase, uint64 rows)
{
	CHECK_FOR_INTERRUPTS();
	if (rows % 4096 == 4095)
		progress_report(phase, rows + 1);
}

#endif
