/* The arguments that describe a hierarchy, and their checks. */
#ifndef HIERROLL_ARGUMENT_SHAPE_H
#define HIERROLL_ARGUMENT_SHAPE_H

#include "fmgr.h"

#include "argument/argument.h"
#include "argument/order_by.h"
#include "argument/path_form.h"
#include "argument/validity.h"

/* As the user gave them; NULL for one left out. */
typedef struct ShapeSpec
{
	RowSource nodes;
	const char *id;
	const char *parent;
	const char *path_to_root;
	const char *separator;
	const char *node_filter;
	RowSource edges;
	const char *edge_child;
	const char *edge_parent;
	const char *edge_filter;
	bool several_parents;
	const char *missing_parents;
	const char *order_by;
	const char *valid_during;
	const QueryInputs *inputs; /* for sources that are queries, the facts' too */
} ShapeSpec;

/* What to do about a parent that has no row. */
typedef enum MissingParents
{
	MISSING_PARENTS_ORPHAN,
	MISSING_PARENTS_ROOT,
	MISSING_PARENTS_ADD,
	MISSING_PARENTS_ERROR
} MissingParents;

typedef struct Shape
{
	ShapeSpec spec; /* with the inferred arguments filled in, fit to be stored */
	Scope *nodes;
	Scope *edges; /* NULL without an edge table */

	/* Keys, as lists of SqlExpr. */
	List *given_id;
	List *id; /* in a type that can be hashed, with the same equality */

	/* Each of these two is cast, as is the id that it is compared with, as "=" would do it. */
	List *parent; /* over the edges if there are any; NIL with a path */
	List *edge_child;
	List *id_as_parent;
	List *id_as_child;

	SqlExpr *path; /* as a string */
	const PathForm *path_form;
	bool id_is_path; /* `id` is then the path's key, and given_id the path as it is spelled */
	MissingParents missing_parents;

	/* A stored hierarchy's, of SqlExpr. Where the id is the path, a node's rows must agree. */
	List *attributes;
	SqlExpr *node_filter;
	SqlExpr *edge_filter;
	OrderBy *order_by;		  /* NULL leaves the order of siblings open */
	const Validity *validity; /* over the edges if there are any; NULL if all rows always hold */

	bool is_narrowed; /* its scopes give just some nodes of a larger hierarchy */

	/* How an id is shown and stored: the key's own type, or text for a composite key. */
	SqlExpr shown_id;
} Shape;

/* Reads the arguments that every call which takes a hierarchy has. */
extern ShapeSpec shape_arguments(FunctionCallInfo fcinfo);

/* The same, and then shape_check. */
extern Shape *shape_from_call(FunctionCallInfo fcinfo);

/* Whether id_as_parent or id_as_child is compared just as the id itself is. */
extern bool shape_compares_as_id(const Shape *shape, const List *id_as_reference);

/* Whether a link_to is the id, and is compared just as that is. */
extern bool link_to_is_id(const Shape *shape, const List *link_to);

/* SQL for the key of the node that has a shown id, which must not be composite. */
extern const char *shape_key_of_id_sql(const Shape *shape, const char *shown_id);

/* Infers what was left out and checks everything, reading no rows. */
extern Shape *shape_check(const ShapeSpec *spec);

/* Whether the nodes themselves come and go, and not just their edges. */
static inline bool
shape_has_dated_nodes(const Shape *shape)
{
	return shape->validity != NULL && shape->edges == NULL;
}

#endif
