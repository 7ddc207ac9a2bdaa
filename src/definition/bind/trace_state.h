/* What the files that trace fields share. Others use trace.h. */
#ifndef HIERROLL_DEFINITION_BIND_TRACE_STATE_H
#define HIERROLL_DEFINITION_BIND_TRACE_STATE_H

#include "utils/hsearch.h"

#include "definition/bind/trace.h"

typedef struct FieldKey
{
	const void *owner; /* a Step, one of its schemas, or a TracedTable */
	const char *name;
} FieldKey;

typedef struct FieldEntry
{
	FieldKey key;
	Trace *trace; /* NULL if the step has no such field */
	bool is_listed;
} FieldEntry;

typedef struct TracedStep
{
	TracedTable *table; /* of a source */
	List *names;		/* of the fields that it makes; for an append, of all that are known */
	List *appended;		/* of Trace */
	List *joined;		/* of Trace: the right fields that a join takes without listing them */
	bool is_open;		/* a dataset that is read whole lies before it */
} TracedStep;

struct Traces
{
	const Graph *graph;
	const Doc *types;
	const bool *wanted;
	TracedStep *steps;
	List *tables;
	HTAB *fields;
	bool changed;
};

static inline const Step *
input_of(const Step *step, int input)
{
	return list_nth(step->inputs, input);
}

static inline bool
is_wanted(const Traces *traces, const Step *step)
{
	return traces->wanted == NULL || traces->wanted[step->number];
}

static inline bool
is_source(const Step *step)
{
	return step->kind == STEP_SOURCE && step->source.object != NULL;
}

static inline bool
reads_whole_dataset(const Step *step)
{
	return is_source(step) && step->source.fields == NIL;
}

extern FieldEntry *trace_entry(const Traces *traces, const void *owner, const char *name);
extern Trace *trace_remember(Traces *traces, const void *owner, const char *name, Trace *trace);
extern Trace *trace_create(ValueType type, Trace *part);

/* Whether the fields of its first input are the step's too, unless it says otherwise of them. */
extern bool step_passes_fields_on(const Step *step);

extern Trace *trace_find_real(Traces *traces, const Step *step, const char *name);
extern Trace *trace_mark_read(Traces *traces, Trace *trace, bool is_required);
extern void trace_add_field(Traces *traces, const Step *step, const char *name, Trace *trace);

/* As trace_find, for a field that `reader` cannot do without. */
extern Trace *trace_read(Traces *traces, const Step *reader, const Step *step, const char *name);

/* Notes the fields that the step makes, and reads those that it names. */
extern void trace_step(Traces *traces, const Step *step);

extern void trace_whole_join(Traces *traces, const Step *step);

/* The inputs whose fields the document names go first, so that a dataset takes their spelling. */
extern void trace_append(Traces *traces, const Step *step, bool open_inputs);

/* A dataset that is yet to come has the fields that `first` has found its writer to store. */
extern void trace_fields_to_come(Traces *traces, TracedTable *table, Traces *first);

#endif
