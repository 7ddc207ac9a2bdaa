/* Work that may fail without ending the statement. */
#ifndef HIERROLL_PG_ATTEMPT_H
#define HIERROLL_PG_ATTEMPT_H

/*
 * Does it in a subtransaction and the current memory context, and returns its error or NULL.
 * A cancellation, a deadlock or a serialization failure is raised all the same.
 */
extern ErrorData *attempt(void (*work)(void *), void *argument);

/* The same, but it rolls back even on success, which releases the locks that the work took. */
extern ErrorData *attempt_and_undo(void (*work)(void *), void *argument);

/* Does it in a subtransaction, which is rolled back if it returns false. Any error is raised. */
extern bool keep_or_undo(bool (*work)(void *), void *argument);

#endif
