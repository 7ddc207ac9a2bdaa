/*
 * Follows each field through the steps, back to the columns that it comes from.
 *
 * A document does not list the fields of a dataset that it reads whole, so any name that can reach
 * such a source may be one of its fields. Those that a step reads are what the dataset must have.
 * guess.h goes by the same traces to find the types that the document leaves open.
 */
#ifndef HIERROLL_DEFINITION_BIND_TRACE_H
#define HIERROLL_DEFINITION_BIND_TRACE_H

#include "definition/bind/table_search.h"

/* One value, under whatever names the steps pass it on. */
typedef struct Trace
{
	ValueType type; /* VALUE_UNKNOWN while nothing tells, as for a text column */
	bool is_hint;	/* the type suits a new column, but is no reason to convert text */
	bool is_integer;
	bool is_implied; /* such as X_Year, whose one part is X */
	int uses;		 /* USE_ flags of infer_type.h */

	List *parts;		/* of Trace: those whose values it holds, as after an append */
	bool allows_absent; /* some of its parts need not exist */
	bool is_certain;	/* it is more than a name that a dataset might have */
	bool is_read;
	bool is_required; /* one of the wanted steps reads it */

	/* These are set for a field of a table. */
	const struct TracedTable *table;
	const char *name;
	FoundTable holder; /* the table, or the one that the references in the name lead to */
	const char *field; /* the name within the holder */
	const FoundColumn *column;
	ValueType given_type; /* by the argument "types" */
} Trace;

/* What one or more source steps read. */
typedef struct TracedTable
{
	const Step *step; /* the first of them */
	FoundTable found;
	List *fields;		/* of Trace */
	List *recorded;		/* of DatasetField, if a definition has made it */
	const Step *writer; /* the step that fills it, if it is the definition's own dataset */
} TracedTable;

typedef struct Traces Traces;

/*
 * `wanted` says by their numbers which steps will be bound, and is NULL for all. Only the tables of
 * those are looked up. `types` may be NULL.
 */
extern Traces *trace_fields(const TableSearch *sources, const TableSearch *targets,
							const Doc *types, const bool *wanted);

/* Each TracedTable, and that of one source step. */
extern List *traced_tables(const Traces *traces);
extern TracedTable *traced_table(const Traces *traces, const Step *source);

/* The table's field of this name, whether or not it has one. */
extern Trace *trace_of_table(Traces *traces, TracedTable *table, const char *name);

/* A field of the step's rows, implied ones included, or NULL if it can have none of that name. */
extern Trace *trace_find(Traces *traces, const Step *step, const char *name);

/* A field as the step makes it, and as it is after the first `count` of the step's schemas. */
extern Trace *trace_before_schemas(Traces *traces, const Step *step, const char *name);
extern Trace *trace_after_schemas(Traces *traces, const Step *step, int count, const char *name);

/* The field that a formula of this step means by the name. */
extern Trace *trace_in_formula(Traces *traces, const Step *step, const ComputedField *user,
							   const char *name);

/* The traces that an append has made, one for each of its fields. */
extern List *appended_traces(const Traces *traces, const Step *append);

/* The right fields that a join takes without listing them. */
extern List *joined_traces(const Traces *traces, const Step *join);

/* For a source that lists no fields: a SourceField for each, named as the document does. */
extern List *dataset_source_fields(Traces *traces, const Step *source);

/* Whether the source is a dataset of the definition's own, which has yet to be filled. */
extern bool table_is_to_come(const TracedTable *table);

#endif
