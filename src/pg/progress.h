/* Notices that say how far a long call has come. */
#ifndef HIERROLL_PROGRESS_H
#define HIERROLL_PROGRESS_H

/*
 * Sends a notice if the statement has run for hierroll.progress_interval since it began or last
 * sent one. It reads the clock, so call it once in some thousands of rows.
 */
extern void progress_report(const char *phase, uint64 rows);

#endif
