/*
 * Tries the target's constraints on the rows that a run would write, without writing them. One that
 * depends on a value that only the run can know, such as a new id or a default, is passed over.
 */
#ifndef HIERROLL_PIPELINE_ROWS_TARGET_CONSTRAINTS_H
#define HIERROLL_PIPELINE_ROWS_TARGET_CONSTRAINTS_H

#include "pipeline/rows/predict.h"

/* Lists the unique indexes, checks, partition bounds and foreign keys that the rows would break. */
extern void check_target_constraints(Prediction *prediction);

/* Lists the foreign keys by which rows that stay would stop a delete. */
extern void check_remaining_children(Prediction *prediction);

#endif
