/* Notices that say how far a long call has come. */
#ifndef HIERROLL_PG_PROGRESS_H
#define HIERROLL_PG_PROGRESS_H

#include "miscadmin.h"

#define ROWS_PER_PROGRESS_CHECK 4096

/*
 * Sends a notice if the statement has run for hierroll.progress_interval since it began or last
 * sent one. It reads the clock, so call it once in ROWS_PER_PROGRESS_CHECK rows.
 */
extern void progress_report(const char *phase, uint64 rows);

/* For each round of a long loop. It lets the loop be cancelled, and now and then reports. */
static inline void
progress_step(const char *phase, uint64 rows)
{
	CHECK_FOR_INTERRUPTS();
	if ((rows + 1) % ROWS_PER_PROGRESS_CHECK == 0)
		progress_report(phase, rows + 1);
}

#endif
