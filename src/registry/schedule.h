/* The pg_cron job of a stored object. */
#ifndef HIERROLL_REGISTRY_SCHEDULE_H
#define HIERROLL_REGISTRY_SCHEDULE_H

#include "registry/object.h"

/* Removes the job, whichever role scheduled it. Returns false if this database knows of none. */
extern bool schedule_remove(const StoredObject *object);

#endif
