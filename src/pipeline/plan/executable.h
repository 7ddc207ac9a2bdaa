/*
 * The parts of a plan: executables, their fields and their references.
 *
 * The files of this folder fill them in, in the order that plan.c shows. After that nothing changes
 * them: what a validation or a run finds out is kept in rows/pipeline_rows.h.
 */
#ifndef HIERROLL_PIPELINE_PLAN_EXECUTABLE_H
#define HIERROLL_PIPELINE_PLAN_EXECUTABLE_H

#include "argument/argument.h"
#include "pg/relation.h"
#include "pipeline/request.h"

typedef struct Executable Executable;
typedef struct Reference Reference;

typedef struct PipelinePlan
{
	const Pipeline *pipeline;
	List *declared;		 /* of ReferenceRequest */
	List *executables;	 /* by position and, once ordered, by sequence */
	List *reading_order; /* the same, with each after those whose criteria pass down to it */
} PipelinePlan;

/* A column of a target table. */
typedef struct Field
{
	const char *name;
	Oid type;
	bool not_null;
	bool has_default;
	bool is_generated;
	bool is_surrogate; /* it is a key that the target makes up */
	bool is_fixed;	   /* it is an identity that no UPDATE may set */
	bool is_primary;
	bool is_key; /* it is part of the matching field */

	const char *expression; /* what it is mapped to, as the view shows it */
	bool set_by_user;
	SqlExpr *value;	  /* NULL if unmapped */
	SqlExpr *origin;  /* of a reference: how the source row names its parent, mapped or not */
	bool is_copied;	  /* the target gets the very value of the source */
	bool is_resolved; /* of a reference: it is known what the target should hold */
	List *lookups;	  /* of Reference, which give the value instead; several have conditions */
	const Executable *likely_parent; /* its name points there, but no reference says so */
} Field;

/* A way from a target table's rows to their parents. Its lists have one item for each column. */
struct Reference
{
	const ForeignKey *key;
	bool is_constraint;	   /* the target enforces it; otherwise the source or the user told of it */
	const char *condition; /* on the source row; may be NULL */
	List *fields;
	List *origins;		 /* of SqlExpr: those of the fields, but NULL where the condition fails */
	Executable *parent;	 /* whose matching field it goes through; NULL if there is none */
	List *parent_values; /* of SqlExpr: what the origins name in the parent's source, or NIL */
	bool is_shared;		 /* the source refers to the very same table */
	bool is_mapped;
	bool may_be_null;
	bool is_postponed;	   /* it closes a loop: filled in later, or emptied before a delete */
	List *cascade_parents; /* the executables whose criteria pass down along it */
};

/* The work on one target table. */
struct Executable
{
	const PipelinePlan *plan;
	const ObjectRequest *request;
	const char *name;
	int position; /* in the order of adding, from 0; arrays over executables go by it */
	Oid target;
	Oid source;
	bool is_implied; /* with_parents or with_children added it, and made up its request */
	List *mappings;	 /* of MappingRequest */

	/* field.c sets these. */
	Scope *scope; /* of the source */
	List *fields;
	List *key;			   /* the fields of the matching field, if it has one */
	bool has_unique_index; /* on the key; it may be deferrable, or miss inheritance children */
	List *references;
	List *late_values;	/* of SqlExpr: the mappings that read a target table */
	SqlExpr *whole_row; /* the source row, which is kept in place of the late values */

	/* row_ids.c sets these if there is no matching field. Without them, rows go by values. */
	List *target_id; /* of Field */
	List *source_id; /* of SqlExpr */

	/* order.c sets this. */
	int sequence;

	/* cascade.c settles these. */
	bool referenced_only; /* as asked, but that the parents of a whole table are taken whole */
	const Reference *lost_cascade; /* criteria should reach it by this reference, but cannot */
};

static inline bool
is_delete(const Executable *executable)
{
	return executable->request->action == WRITE_DELETE;
}

static inline bool
inserts_rows(const Executable *executable)
{
	return executable->request->action == WRITE_INSERT ||
		   executable->request->action == WRITE_UPSERT;
}

static inline bool
starts_cascade(const Executable *executable)
{
	return executable->request->cascade_criteria && executable->request->criteria != NULL;
}

/* Does the pipeline remember which of its source rows became which? */
static inline bool
is_remembered(const Executable *executable)
{
	return executable->target_id != NIL;
}

/* Returns the fields by which a statement finds its rows in the target, or NIL. */
static inline List *
identifying_fields(const Executable *executable)
{
	return is_remembered(executable) ? executable->target_id : executable->key;
}

/* Finds and locks the request's tables, and adds an executable that has no fields yet. */
extern Executable *add_executable(PipelinePlan *plan, const ObjectRequest *request);

/* Returns the references along which criteria pass down to it. */
extern List *cascading_references(const Executable *executable);

/* Do criteria pass down from it to some other? */
extern bool passes_criteria_down(const Executable *executable);

/* Does nothing narrow its rows down: no criteria, no cascade and no referenced_only? */
extern bool takes_all_rows(const Executable *executable);

/* Is it a column that a new row is given, but in which an old row keeps what it has? */
extern bool is_insert_only(const Field *field);

/* Returns the mapped fields that its action uses. A delete uses only its key. */
extern List *written_fields(const Executable *executable);
extern List *fields_named(const Executable *executable, const List *names);
extern List *field_names(const List *fields);

/* These return NULL if there is no such column. */
extern Field *field_named(const Executable *executable, const char *name);
extern SqlExpr *source_column(const Executable *executable, const char *name);

/* Returns NULL unless the value is just a column of the table. */
extern const char *value_column_name(Oid table, const SqlExpr *value);
extern bool same_value(const SqlExpr *one, const SqlExpr *other);

/* These return those of its fields that may be set to NULL, and those that its lookup fills. */
extern List *nullable_fields(const Reference *reference);
extern List *filled_fields(const Reference *reference);

/* Returns the reference's columns, in parentheses if they are several. */
extern char *reference_name(const Reference *reference);

/* Are the executable's source rows those that the reference names? */
extern bool supplies_parents(const Executable *executable, const Reference *reference);

#endif
