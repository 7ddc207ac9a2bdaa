/* The way up from some anchors of a timeline, from piece to piece, as it was at one moment. */
#ifndef HIERROLL_FOREST_CLIMB_H
#define HIERROLL_FOREST_CLIMB_H

#include "forest/timeline.h"

/* A mover that a climb has reached. They are numbered in the order of arrival. */
typedef struct Arrival
{
	int32 mover;
	int32 first_step;
	int32 step_count;
	int32 waiting; /* steps into it that are not in order yet */
	bool is_root;
	bool is_reached; /* without passing through a loop */
} Arrival;

typedef struct ClimbStep
{
	int32 from; /* an arrival */
	int32 to;	/* the arrival at the top of the parent's piece, FIXED_ROOT or FIXED_ORPHAN */
	const Exit *exit;
} ClimbStep;

typedef struct Climb
{
	const Timeline *timeline;

	/* All steps into a piece come before those out of it. */
	ClimbStep *steps;
	int32 step_count;
	Arrival *arrivals;
	int32 arrival_count;
	NodeStatus status; /* ok if any route reaches a root */

	int32 *arrival_of; /* by mover; it counts only if that arrival has the mover */
	bool has_merged;   /* two routes have met, or one has come back */
	int32 start_count; /* the first arrivals are those of the anchors */
	ClimbStep *spare;
	int32 *queue;
	Size step_capacity;
	Size spare_capacity;
	Size arrival_capacity;
	Size queue_capacity;
} Climb;

extern Climb *climb_create(const Timeline *timeline);

/* Fills in the steps and the status. The anchors must exist at that moment. */
extern void climb_from(Climb *climb, const int32 *anchors, int32 count, Moment moment);

#endif
