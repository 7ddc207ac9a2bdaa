/*
 * A pipeline in memory.
 *
 * Building, validating and running all work it out afresh, from what the user asked for and from
 * the tables as they are: load_pipeline.c reads the objects, field.c and map_references.c map them,
 * order.c puts them in order and cascade.c finds where criteria pass down. What a build stores is
 * for display, and for a run to check that it is about to do what the view shows.
 *
 * A run first reads all source rows under one snapshot (source_rows.c). Then it writes one
 * executable after another (run_pipeline.c), looking up each reference in the target as it then
 * stands (lookup.c).
 */
#ifndef HIERROLL_PIPELINE_PIPELINE_H
#define HIERROLL_PIPELINE_PIPELINE_H

#include "utils/resowner.h"

#include "argument/argument.h"
#include "pg/relation.h"
#include "pg/role.h"
#include "registry/object.h"
#include "writeback/statements.h"

typedef struct Pipeline Pipeline;
typedef struct Executable Executable;
typedef struct Reference Reference;
typedef struct Outcome Outcome;

/* A column of a target table. */
typedef struct Field
{
	const char *name;
	Oid type;
	bool not_null;
	bool has_default;
	bool is_generated;
	bool is_surrogate; /* a key that the target makes up */
	bool is_fixed;	   /* an identity that no UPDATE may set */
	bool is_primary;
	bool is_key; /* part of the matching field */

	const char *expression; /* what it is mapped to, as the view shows it */
	bool set_by_user;
	SqlExpr *value;		  /* NULL if unmapped */
	SqlExpr *origin;	  /* of a reference: how the source row names its parent, mapped or not */
	bool is_copied;		  /* the target gets the very value of the source */
	bool is_resolved;	  /* of a reference: it is known what the target should hold */
	Reference *reference; /* whose lookup gives the value instead */
} Field;

/* A foreign key of a target table. Its lists have one item for each column. */
struct Reference
{
	const ForeignKey *key;
	List *fields;
	Executable *parent;	 /* whose matching field it goes through; NULL if there is none */
	List *parent_values; /* of SqlExpr: what the origins name in the parent's source, or NIL */
	bool is_shared;		 /* the source refers to the very same table */
	bool is_mapped;
	bool may_be_null;
	bool is_postponed;	   /* it closes a loop, so is filled in later, or emptied before a delete */
	List *cascade_parents; /* the executables whose criteria pass down along it */
};

/* Source rows, as the columns v1, v2, ..., "allowed" and "number". */
typedef struct SourceRows
{
	const char *name;
	TupleDesc columns;
	Tuplestorestate *store;
	uint64 numbered; /* how many were read, which is more than any row's number */
} SourceRows;

struct Executable
{
	Pipeline *pipeline;
	int position; /* in the order of adding, from 0 */
	const char *name;
	Oid target;
	Oid source;
	const char *matching_field;
	const char *source_key;
	const char *criteria;
	WriteAction action;
	bool cascade_criteria;
	bool referenced_only;
	bool with_parents;
	bool is_implied;	/* added by with_parents */
	int asked_sequence; /* 0 for none */

	Scope *scope;
	List *fields;
	List *key;		/* of Field */
	bool is_unique; /* an index keeps the key so */
	List *references;
	List *late_values;	/* of SqlExpr: those that read a target table, and so wait for their turn */
	SqlExpr *whole_row; /* what is stored in their place */
	int sequence;
	const Reference *lost_cascade; /* criteria should reach it by this one, but cannot */

	List *values;			  /* of SqlExpr: v1, v2, ... */
	Bitmapset *lookup_values; /* the numbers of those that its children need of every row */
	SourceRows *rows;		  /* those taken; NULL if they could not be read */
	SourceRows *all_rows;	  /* with those values at least */
	Outcome *outcome;
	List *problems; /* of char * */
};

struct Pipeline
{
	const StoredObject *object;
	const char *source_schema;
	const char *target_schema;
	List *executables;			  /* by position and, once ordered, by sequence */
	List *reading_order;		  /* those whose criteria pass down before those that they reach */
	bool keeps_build;			  /* a plain column that the last build did not map stays so */
	bool collects_problems;		  /* rather than raising the first */
	List *stores;				  /* of Tuplestorestate, to be ended */
	ResourceOwner resource_owner; /* of their files */
	int aliases;				  /* how many have been given out */
};

#define is_delete(executable) ((executable)->action == WRITE_DELETE)
#define inserts_rows(executable)                                                                   \
	((executable)->action == WRITE_INSERT || (executable)->action == WRITE_UPSERT)

/* load_pipeline.c */
extern const char *action_name(WriteAction action);
extern WriteAction parse_action(const char *name);

/* Each goes further: the two schemas; the executables, unmapped; the whole plan. */
extern Pipeline *pipeline_load(const StoredObject *object);
extern void load_executables(Pipeline *pipeline);
extern void plan_pipeline(Pipeline *pipeline);

/* build.c */
extern bool is_built(const Pipeline *pipeline);
extern void store_build(const Pipeline *pipeline);
extern void forget_build(const StoredObject *object);
extern List *columns_mapped_at_build(const Executable *executable);

/* Raises an error if the plan is not the stored one. */
extern void check_build(const Pipeline *pipeline);

/* field.c */
extern void describe_fields(Executable *executable);
extern void map_fields(Executable *executable);
extern void map_field(Executable *executable, Field *field, const char *expression);
extern char *castable_value(const Field *field, Oid type, char *sql);
extern List *field_names(const List *fields);
extern bool same_value(const SqlExpr *one, const SqlExpr *other);

/* The fields that an argument lists. */
extern List *target_columns(const Executable *executable, const char *argument, const char *text);

/* These give NULL if there is no such column. */
extern Field *field_named(const Executable *executable, const char *name);
extern SqlExpr *source_column(const Executable *executable, const char *name);
extern const char *value_column_name(Oid table, const SqlExpr *value);

/* map_references.c */
extern void map_references(Pipeline *pipeline);
extern List *nullable_fields(const Reference *reference);
extern List *filled_fields(const Reference *reference);

/* Whether its source rows are those that the reference names. */
extern bool supplies_parents(const Executable *executable, const Reference *reference);

/* order.c */
typedef struct RunOrder RunOrder;

extern RunOrder *run_order_create(const Pipeline *pipeline);

/* Records that one comes before the other, unless that would make a loop. */
extern bool precede(RunOrder *run_order, const Executable *first, const Executable *then);
extern int count_preceding(const RunOrder *run_order, const Executable *executable);
extern void order_executables(Pipeline *pipeline);

/* cascade.c */
extern void trace_cascades(Pipeline *pipeline);
extern bool takes_all_rows(const Executable *executable);

/* source_rows.c */

/* Fills `rows` and `all_rows`. Returns false if some could not be read. */
extern bool select_rows(Pipeline *pipeline);
extern void release_rows(Pipeline *pipeline);

/* The N of the stored column vN. It adds one if need be, which must come before select_rows. */
extern int value_number(Executable *executable, SqlExpr *value);

/* Narrows `rows` down, by row number. */
extern void keep_rows(Executable *executable, const bool *wanted);

/* A query over stored rows, and the two things that such a query needs. */
extern void read_joined(const Executable *executable, const char *sql, RowHandler handler,
						void *argument);
extern QueryInputs *source_inputs(const Pipeline *pipeline, const char *sql);
extern GucScope plan_linear_joins(void);

/* referenced_only.c */
extern void keep_referenced_rows(Pipeline *pipeline);

/* problems.c */
extern char *problem_text(const ErrorData *error); /* NULL for no error */
extern bool run_step(Executable *executable, void (*step)(void *));
extern void select_and_check(Pipeline *pipeline);

#endif
