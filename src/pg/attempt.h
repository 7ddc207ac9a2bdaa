/* Work that may fail without ending the statement. */
#ifndef HIERROLL_PG_ATTEMPT_H
#define HIERROLL_PG_ATTEMPT_H

/*
 * Does it in a subtransaction and the current memory context, and returns its error or NULL.
 * A cancellation, a deadlock or a serialization failure is raised all the same.
 */
extern ErrorData *attempt(void (*work)(void *), void *argument);

#endif
