/*
 * A definition as a graph of steps, one for each node, whatever format it was read from.
 *
 * A reader fills in what the document says and looks at no table. Fields are named as the
 * document names them, at any length.
 */
#ifndef HIERROLL_DEFINITION_GRAPH_H
#define HIERROLL_DEFINITION_GRAPH_H

#include "definition/document.h"
#include "formula/translate.h"
#include "writeback/writeback.h"

#define MAX_GRAPH_NODES 10000
#define MAX_GRAPH_VARIABLES 1000
#define MAX_NODE_FIELDS 5000

typedef enum StepKind
{
	STEP_NONE, /* an unsupported node, or one that only orders others */
	STEP_SOURCE,
	STEP_FILTER,
	STEP_COMPUTE,
	STEP_SLICE,
	STEP_JOIN,
	STEP_APPEND,
	STEP_AGGREGATE,
	STEP_HIERARCHY,
	STEP_DATASET,
	STEP_WRITE
} StepKind;

typedef struct SourceField
{
	const char *name; /* "Amount", or across references "Account.Owner.Name" */
	const char *alias;
	Declaration declared;	  /* with VALUE_UNKNOWN, the type follows the table's column */
	const char *default_text; /* stands in for NULL */
	Calendar calendar;
	bool is_implied; /* the document does not list it, so it need exist only if it is read */
} SourceField;

typedef struct SourceStep
{
	const char *object;
	List *fields;	 /* of SourceField */
	bool is_dataset; /* in the target schema; with no fields listed, it gives all that it has */
	bool is_file;	 /* only the mapping can say which table holds it */
	Formula *filter; /* over the object's fields, listed or not, before their defaults */
} SourceStep;

typedef struct FilterStep
{
	Formula *condition;
	const char *variable; /* or this filter variable gives the condition, if it has a value */
} FilterStep;

typedef struct ComputedField
{
	const char *name;
	Formula *formula;
	Declaration declared;
	const char *default_text; /* stands in for a NULL result */
	Calendar calendar;
	bool is_hidden; /* of our own making: later steps can read it, but it is in no result */
} ComputedField;

typedef struct SortKey
{
	const char *field;
	bool descending;
} SortKey;

/*
 * A field may use the step's other fields, and replaces an input field of its name. In a
 * relative step it may read its own value in the previous row.
 */
typedef struct ComputeStep
{
	List *fields; /* of ComputedField */
	bool drops_input;
	bool is_relative;
	List *partition_by;	   /* of char * */
	List *order_by;		   /* of SortKey */
	bool nulls_are_lowest; /* in that order, and not highest */
} ComputeStep;

typedef struct SliceStep
{
	List *fields; /* of char * */
	bool keeps;	  /* only these, or else all but these */
} SliceStep;

typedef struct FieldChange
{
	const char *name;
	const char *new_name;
	Declaration declared; /* it restates the type, and may give a number a scale */
} FieldChange;

/* What becomes of the fields that a step has made: first a slice, and then the changes. */
typedef struct Schema
{
	SliceStep slice;
	bool ignores_missing; /* in the slice. A change to a missing field is always ignored */
	List *changes;		  /* of FieldChange */
} Schema;

/* The lookups give one row for each left row. */
typedef enum JoinKind
{
	JOIN_KIND_INNER,
	JOIN_KIND_LEFT,
	JOIN_KIND_RIGHT,
	JOIN_KIND_FULL,
	JOIN_KIND_LOOKUP,	  /* the match that is lowest by the selected right fields */
	JOIN_KIND_LOOKUP_ALL, /* numbers are summed, text is collected, and dates give the earliest */
	JOIN_KIND_UPDATE	  /* a lookup whose fields overwrite the left ones in matched rows */
} JoinKind;

typedef struct JoinField
{
	bool from_right;
	const char *name;
	const char *alias; /* in an update, the left field to overwrite */
} JoinField;

/* The inputs are left, then right. A multi-valued key matches by any member. Without keys every
 * pair of rows matches, which a lookup does not allow. */
typedef struct JoinStep
{
	JoinKind kind;
	List *left_keys; /* of char *, and as many on the right */
	List *right_keys;
	bool keeps_left; /* all left fields come first, but for those that `fields` replaces */
	List *fields;	 /* of JoinField */

	/* If set, all fields of both sides come out with these in front, and none is listed. */
	const char *left_prefix;
	const char *right_prefix;
} JoinStep;

typedef struct AppendStep
{
	bool allows_disjoint; /* a field that an input lacks is NULL, not an error */
	bool is_mapped;		  /* there are two inputs, and the second gives only these fields: */
	List *mappings;		  /* of JoinField */
} AppendStep;

typedef enum Statistic
{
	STATISTIC_SUM,
	STATISTIC_COUNT,
	STATISTIC_UNIQUE,
	STATISTIC_MIN,
	STATISTIC_MAX,
	STATISTIC_AVG,
	STATISTIC_STDDEV,
	STATISTIC_STDDEV_POP,
	STATISTIC_VARIANCE,
	STATISTIC_VARIANCE_POP,
	STATISTIC_MEDIAN
} Statistic;

typedef struct AggregateField
{
	Statistic statistic;
	const char *field; /* NULL counts rows */
	const char *alias;
	Formula *condition; /* on the rows that count, or NULL */
} AggregateField;

typedef struct AggregateStep
{
	List *group_by; /* of char * */
	List *fields;	/* of AggregateField */
} AggregateStep;

/* Adds fields to each input row. Paths run from the node to the root. */
typedef struct HierarchyStep
{
	const char *self_field;
	const char *parent_field;
	bool includes_self;
	const char *path_field; /* may be NULL, as may the next */
	const char *ancestors_field;
	bool path_starts_with_separator;
	const char *separator;
	bool empty_path_is_null; /* that of a root without itself */
	bool path_is_system;	 /* a dataset keeps this mark; see dataset_field.h */
	bool ancestors_are_system;
	List *totals;				  /* of AggregateField up to STATISTIC_AVG, over each subtree */
	const char *percentage_field; /* of a node's sums that goes to this row's parent */
	List *group_by; /* of char *, self_field first: gives a row for each group, of just these and
					   the totals */
} HierarchyStep;

/* Stores all fields of its input, in a table that the definition creates. */
typedef struct DatasetStep
{
	const char *name;
	const char *security; /* who may see which rows, in the document's words; or NULL */
	List *fields;		  /* of WriteField, to store only these */
} DatasetStep;

typedef struct WriteField
{
	const char *source;
	bool is_variable; /* the source is the variable of that name, if there is one */
	const char *target;

	/* With these, `target` is a field of the parent, and the match fills the reference to it. */
	const char *relationship;
	const char *parent_object; /* may be NULL */
} WriteField;

typedef struct WriteStep
{
	const char *object;
	WriteAction action;
	List *fields; /* of WriteField */
	List *key;	  /* of char *: target fields */
} WriteStep;

typedef struct Step
{
	const char *name;
	const char *action;		 /* what the document calls this kind of node */
	const char *label;		 /* what the editor shows in place of the name, or NULL */
	List *input_names;		 /* of char * */
	const char *unsupported; /* why it cannot run, or NULL */
	int64 sequence;			 /* writes go in this order, and then in the document's */
	List *system_fields;	 /* of char *: fields that this step marks as such */
	List *visible_fields;	 /* and those that it takes the mark from */
	List *schemas;			 /* of Schema, applied in turn */

	StepKind kind;
	union
	{
		SourceStep source;
		FilterStep filter;
		ComputeStep compute;
		SliceStep slice;
		JoinStep join;
		AppendStep append;
		AggregateStep aggregate;
		HierarchyStep hierarchy;
		DatasetStep dataset;
		WriteStep write;
	};

	int position; /* in the document */

	/* Set by graph_finish. */
	int number;	  /* its place in the graph's steps */
	List *inputs; /* of Step */
} Step;

typedef struct Variable
{
	const char *name;
	ValueType type;			  /* VALUE_UNKNOWN for one that no formula can use */
	const char *default_text; /* or NULL */
	bool is_filter;
} Variable;

typedef struct Graph
{
	List *steps;	 /* of Step; graph_finish puts each after its inputs */
	List *writes;	 /* the dataset and write steps in their order, set by graph_finish */
	List *variables; /* of Variable */

	bool has_implied_fields; /* a date field X has X_Year and the like */

	/* Reads the value of a filter variable, and adds a variable for each value in it. */
	Formula *(*read_filter)(struct Graph *graph, const Doc *value, const char *place);

	struct HTAB *steps_by_name;
} Graph;

extern Graph *graph_create(void);

/* Returns a zeroed step of kind STEP_NONE. Refuses a repeated name, and too many steps. */
extern Step *graph_add_step(Graph *graph, const char *name, const char *action);

/* Returns a zeroed variable. Refuses a repeated name, and too many. */
extern Variable *graph_add_variable(Graph *graph, const char *name);

/* These leave the other members zero: no declared type, no default, the ordinary calendar. */
extern SourceField *make_source_field(const char *name, const char *alias);
extern ComputedField *make_computed_field(const char *name, Formula *formula);
extern SortKey *make_sort_key(const char *field, bool descending);
extern JoinField *make_join_field(bool from_right, const char *name, const char *alias);

/* A DatasetStep's `security`, from a predicate and the object that it is shared as, or NULLs. */
extern const char *dataset_security(const char *predicate, const char *shared_as);

/* The field of that name that the step computes, or NULL. The step may be of any kind. */
extern ComputedField *step_find_computed(const Step *step, const char *name);

extern bool schema_keeps(const Schema *schema, const char *name);

/* The first change to the field of that name, or NULL. */
extern const FieldChange *schema_find_change(const Schema *schema, const char *name);

extern NORETURN void refuse_too_many_fields(const Step *step);

/* Keeps the first reason. The step still needs its input_names, but nothing else. */
extern void step_set_unsupported(Step *step, const char *reason);

/* Like doc_choice, but a value that is not listed makes the step unsupported, and gives 0. */
extern int step_choice(Step *step, const Doc *object, const char *key, const char *const *choices);
extern List *step_required_list(const Step *step, const Doc *node, const char *key);

/* An update's JoinFields, from an object such as {"left field": "right field"}. */
extern List *step_updated_fields(const Step *step, const Doc *node, const char *key);

/*
 * Links and orders the steps, and marks those whose formulas are unsupported. Refuses an unknown
 * input or variable, and a cycle.
 */
extern void graph_finish(Graph *graph);

/* NULL if there is none. */
extern Step *graph_find_step(const Graph *graph, const char *name);
extern Variable *graph_find_variable(const Graph *graph, const char *name);

/* The step that fills the dataset of this name, or NULL. */
extern Step *graph_find_dataset(const Graph *graph, const char *name);

extern bool write_field_is_key(const WriteStep *write, const WriteField *field);

/* Adds what all the step's formulas use. */
extern void step_collect_uses(const Step *step, FormulaUses *uses);

/* For messages: `field "Net" of node "Totals"`, or `node "Totals"` with a NULL field. */
extern char *step_place(const Step *step, const char *field);

/* An ErrorContextCallback that names a step. Its argument is a Step **, which may hold NULL. */
extern void step_error_context(void *argument);

#endif
