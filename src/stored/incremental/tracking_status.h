/* Whether a hierarchy's changes are being tracked just now. */
#ifndef HIERROLL_STORED_INCREMENTAL_TRACKING_STATUS_H
#define HIERROLL_STORED_INCREMENTAL_TRACKING_STATUS_H

#include "registry/stored_object.h"

typedef struct TrackingStatus
{
	bool works; /* for the nodes and for every measure */

	/*
	 * A sentence, if tracking has lost something that track_changes would put back. It is NULL for
	 * a hierarchy that is not tracked, that never can be, or whose definition no longer fits.
	 */
	const char *problem;
} TrackingStatus;

/*
 * Writes nothing, and raises no error but a cancellation. It waits for no lock, and where it would
 * have to, answers as of the last refresh. Call it with the owner's rights, and not in parallel.
 */
extern TrackingStatus tracking_status(const StoredObject *object);

#endif
