/* Lists the problems that a run would meet only as it writes. Only a validation looks for these. */
#ifndef HIERROLL_PIPELINE_ROWS_PREDICT_H
#define HIERROLL_PIPELINE_ROWS_PREDICT_H

#include "pipeline/rows/pipeline_rows.h"

/* What a run would do with an executable's taken rows. */
typedef struct Prediction
{
	ExecutableRows *rows;
	RowStore *old_rows; /* those that the target has */
	RowStore *new_rows;
	RowStore *written;	 /* those that the action does not pass over */
	const void *subject; /* what the step in hand is about: a field, a reference or a constraint */
} Prediction;

extern void predict_writes(ExecutableRows *rows);

/* Does a step whose argument is the prediction. Returns false if it failed. */
extern bool predict_step(Prediction *prediction, void (*step)(void *), const void *subject);

#endif
