/* The arguments that say which facts to roll up and how, and their checks. */
#ifndef HIERROLL_ARGUMENT_MEASURE_H
#define HIERROLL_ARGUMENT_MEASURE_H

#include "argument/timing.h"

/* As the user gave them; NULL for one left out. */
typedef struct MeasureSpec
{
	RowSource facts;
	const char *value;
	const char *links;
	const char *link_to;
	const char *aggregate;
	const char *fact_filter;
	const char *fact_id;
	const char *group_by;
	const char *weight;
	const char *unplaced;
	TimingSpec timing;
	const char *counterparty;

	/*
	 * A tally is a count that only tells which nodes have rows: it is 0 for all others. Its one row
	 * for all periods has NULL for the period.
	 */
	bool is_tally;

	/* measure_check sets this where each fact is a node's own row. The links then stay NULL. */
	bool own_rows;

	/* The measure_type of a stored measure, for messages; else NULL. */
	const char *name;

	/* No user gives this. It replaces a fact's value once the rows of its fact_id are merged. */
	Datum (*recode_merged)(Datum value);
} MeasureSpec;

/* What to do about facts that pass the filter and have links, of which none matches a node. */
typedef enum UnplacedRule
{
	UNPLACED_DEFAULT, /* a warning, unless the nodes are just a chosen part of the records */
	UNPLACED_WARN,
	UNPLACED_ERROR,
	UNPLACED_IGNORE
} UnplacedRule;

typedef struct Measure
{
	MeasureSpec spec; /* with the inferred arguments filled in, fit to be stored */
	Aggregate aggregate;
	UnplacedRule unplaced;
	Scope *facts;
	SqlExpr *value; /* NULL to count facts; for a numeric aggregate, an integer, numeric or time */
	SqlExpr *float_value; /* the value before its cast to numeric, if it is a float; else NULL */
	int scale;			  /* of every value, if their type fixes it; else ANY_SCALE */
	SqlExpr *fact_filter; /* with own_rows, the node_filter is part of it */
	List *filter_parts;	  /* if it also keeps the rows that hold now, its SqlExprs but the clock */
	SqlExpr *weight;	  /* over the edges if there are any, else over the nodes */
	List *fact_id;		  /* a key */
	List *group_by;		  /* of SqlExpr */
	List *groups;		  /* the same, followed by the period if there is one */
	Timing *timing;		  /* NULL without fact_time */

	/* The same measure but for its one link, which is the counterparty; or NULL. */
	const struct Measure *other_side;

	bool is_for_branch; /* its links find only the nodes of one branch */

	/*
	 * Equally long lists of keys, cast so that paired parts have one type, or are both integers.
	 * One part of a link may be an array of that type (link_key.h).
	 */
	List *links;
	List *link_to;

	/* For each link, a PathForm if it is a node's path, and `links` has its key; else NULL. */
	List *link_paths;

	/*
	 * A report sets this, to have the facts totalled by rollup/bucket.h's buckets in place of
	 * nodes. Weights then play no part, and groups only say that a fact_id counts once in each.
	 */
	bool by_bucket;
} Measure;

/* Reads the arguments that rollup and add_measure share. */
extern MeasureSpec measure_arguments(FunctionCallInfo fcinfo);

/* Infers what was left out and checks everything, reading no rows. */
extern Measure *measure_check(const Shape *shape, const MeasureSpec *spec);

/* A measure without facts or links, with which a hierarchy is read for its weights alone. */
extern Measure *measure_of_weight(const Shape *shape, const char *weight);

/* Until it is ended, an error names those of the measures that are stored. */
extern void measures_context_begin(ErrorContextCallback *context, const List *measures);
extern void measures_context_end(const ErrorContextCallback *context);

/* timing_last_period, with the measure named in an error. */
extern Period measure_last_period(const Measure *measure);

/* What a scan selects for the links, as one list of SqlExpr. */
extern List *measure_link_parts(const Measure *measure);

extern bool measure_has_array_link(const Measure *measure);

#endif
