/* The hierroll.* settings. */
#ifndef HIERROLL_PG_SETTINGS_H
#define HIERROLL_PG_SETTINGS_H

extern int hierroll_max_depth;
extern int hierroll_max_routes;
extern int hierroll_max_ancestors;
extern int hierroll_max_periods;
extern int hierroll_max_memory;		   /* kB */
extern int hierroll_progress_interval; /* ms; 0 is off */
extern char *hierroll_fold_segment;	   /* how a leader tells its workers where the hierarchy is */

extern void settings_define(void);

#endif
